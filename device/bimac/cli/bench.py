import json
import socket
import tempfile
from argparse import Namespace
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from bimac.cli.run import assembled
from bimac.daemon.replay import running
from bimac_bundle.evaluation.benchmark import Benchmark, CountingAssistant
from bimac_bundle.evaluation.comparison import Comparison
from bimac_bundle.evaluation.presses import draw_pictures, label_presses, presses
from bimac_bundle.evaluation.rig import Rig
from bimac_bundle.first_use import guest_assistant


def main(options: Namespace) -> None:
    report = _measure(options.photos, options.peer)
    if not options.json:
        _print_tables(report)
    if options.json or options.peer:
        print(json.dumps(report))


def _measure(photos: Path | None, peer_models: Path | None) -> dict[str, Any]:
    with ExitStack() as stack:
        guest = stack.enter_context(guest_assistant())
        guest.home.settings.change({"page_host": "127.0.0.1", "page_port": _free_port()})
        assistant = CountingAssistant(guest.engine, guest.home)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        chosen = presses(photos or draw_pictures(scratch), guest.engine.bundle.manifest.voices)
        comparison = stack.enter_context(closing(Comparison(assistant, peer_models))) if peer_models else None

        rig = Rig(scratch)
        benchmark = Benchmark(assistant, rig)
        stack.enter_context(rig.opened())
        daemon = stack.enter_context(assembled(assistant, rig.peripherals, benchmark.finished.put))
        stack.enter_context(running(daemon))
        report = benchmark.measure(
            chosen, label_presses(scratch), comparison.after_press if comparison else None
        )
        return report | {"photos": str(photos or "drawn")} | (comparison.report() if comparison else {})


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _print_tables(report: dict[str, Any]) -> None:
    titles = {"stages_ms": "in the daemon", "ours_ms": "side by side: ours", "peer_ms": "side by side: peer"}
    for key, value in report.items():
        if key not in titles:
            print(f"{key:20}{value}")
    for key in filter(report.__contains__, titles):
        print(f"\n{titles[key]:20}{'median':>11}{'p95':>11}")
        for stage, times in report[key].items():
            print(f"{stage:20}{times['median']:>8.1f} ms{times['p95']:>8.1f} ms")
