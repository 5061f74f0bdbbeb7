"""Times each stage and the wait, over spoken presses through the real daemon."""

import platform
import queue
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import psutil
from tqdm import tqdm

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.daemon.notices import read_told
from bimac.daemon.replay import DEADLINE_SECONDS
from bimac.errors import BimacError
from bimac.media.audio import Audio
from bimac.models.runtime import THREADS
from bimac.models.transcript import Transcript
from bimac_bundle.evaluation.direct import reach_first_sound
from bimac_bundle.evaluation.presses import REQUESTS, Press
from bimac_bundle.evaluation.rig import Rig

IDLE_SECONDS = 10
MICROPHONE_RATE = 48_000

AfterPress = Callable[[Press, Audio, Exchange], None]


class CountingAssistant(Assistant):
    passes_at_transcript = 0

    def hear(self, exchange: Exchange, speech: Audio, names: tuple[str, ...] | None = None) -> Transcript:
        words = super().hear(exchange, speech, names)
        self.passes_at_transcript = self.engine.model.passes
        return words


class Benchmark:
    def __init__(self, assistant: CountingAssistant, rig: Rig) -> None:
        self._assistant, self._rig = assistant, rig
        self.finished: queue.SimpleQueue[Exchange] = queue.SimpleQueue()

    def measure(
        self, presses: Sequence[Press], labels: Sequence[Press], after_press: AfterPress | None = None
    ) -> dict[str, Any]:
        """To be called as soon as the daemon is running."""
        ready_seconds = time.time() - psutil.Process().create_time()
        self._await_greeting()
        self._use_chinese()
        engine = self._assistant.engine
        stages: dict[str, list[float]] = defaultdict(list)
        passes, gaps, lengths, routed = [], [], [], 0
        for press in tqdm(presses, "Pressing"):
            speech, exchange = self._press(press)
            for stage, milliseconds in exchange.timings_ms.items():
                stages[stage].append(milliseconds)
            passes.append(engine.model.passes - self._assistant.passes_at_transcript)
            gaps.append(self._rig.speaker.longest_gap())
            lengths.append(speech.seconds)
            routed += exchange.steps[0].skill == press.skill
            if after_press:
                after_press(press, speech, exchange)
        return {
            "machine": platform.machine(),
            "threads": THREADS,
            "presses": len(presses),
            "languages": sorted({press.language for press in presses}),
            "speech_seconds": [round(min(lengths), 1), round(max(lengths), 1)],
            "routed_right": routed,
            "stages_ms": {stage: spread(values) for stage, values in stages.items()},
            "label_wait_ms": max(self._press(press)[1].timings_ms["wait"] for press in labels),
            "longest_gap_ms": round(1000 * max(gaps)),
            "passes": float(np.median(passes)),
            "peak_rss_mb": self._peak_megabytes(),
            "ready_seconds": round(ready_seconds, 1),
            "idle_cpu_percent": self._idle_percent(),
        }

    def _press(self, press: Press) -> tuple[Audio, Exchange]:
        speech = self._assistant.engine.voice.recite(press.text).resampled(MICROPHONE_RATE)
        self._rig.press(press.photo, speech)
        return speech, self.finished.get(timeout=DEADLINE_SECONDS)

    def _await_greeting(self) -> None:
        deadline = time.monotonic() + DEADLINE_SECONDS
        while not read_told(self._assistant.home).greeted:
            if time.monotonic() > deadline:
                raise BimacError("the daemon never spoke its greeting")
            time.sleep(0.1)

    def _use_chinese(self) -> None:
        """Typed, so that all that Chinese loads is in memory even without a voice to ask in."""
        for request, _ in REQUESTS.values():
            reach_first_sound(self._assistant, Exchange("zh"), request.zh)

    def _peak_megabytes(self) -> int:
        own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return round((own + sum(driver.memory_info().rss for driver in self._rig.drivers())) / 1e6)

    def _idle_percent(self) -> float:
        """Of one core."""
        processes = [psutil.Process(), *self._rig.drivers()]
        for process in processes:
            process.cpu_percent()
        time.sleep(IDLE_SECONDS)
        return round(sum(process.cpu_percent() for process in processes), 1)


def spread(milliseconds: Sequence[float]) -> dict[str, float]:
    median, p95 = np.percentile(milliseconds, [50, 95]).round(1)
    return {"median": float(median), "p95": float(p95)}
