import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from urllib.error import URLError
from urllib.request import urlopen

import pytest

from bimac.agent.exchange import Exchange
from bimac.agent.home import Home
from bimac.cli import run
from bimac.daemon import service
from bimac.language import NOTHING
from bimac.skills.skill import Outcome, Result
from scripted import Device
from support import ROOT, assert_refused, bimac_command, eventually, require_program, run_bimac, step

UNIT = ROOT / "systemd/bimac.service"


@pytest.fixture
def journal():
    return pytest.importorskip("systemd.journal", reason="systemd-python is not installed")


@pytest.fixture
def entries(journal):
    """What the real handler would send to journald."""
    sent = []
    handler = journal.JournalHandler(
        sender_function=lambda text, /, **fields: sent.append(fields | {"MESSAGE": text})
    )
    service.log.addHandler(handler)
    yield sent
    service.log.removeHandler(handler)
    service.log.setLevel(logging.NOTSET)


@pytest.fixture
def exchange():
    words = "remember the code is swordfish"
    failed = replace(
        step("remember", words, note="the code is swordfish"), result=Result(Outcome.FAILED, NOTHING)
    )
    return Exchange("en", None, words, [failed], ["A note: swordfish"], {"hear": 120})


def test_one_entry_a_request_without_what_was_said(entries, exchange):
    service.log.setLevel(logging.INFO)
    service.log_exchange(exchange)
    (entry,) = entries
    assert entry["MESSAGE"] == "remember: failed (hear 120 ms)"
    assert (entry["BIMAC_SKILL"], entry["BIMAC_OUTCOME"], entry["BIMAC_HEAR_MS"]) == (
        "remember",
        "failed",
        "120",
    )
    assert "swordfish" not in str(entry)


def test_what_was_said_is_logged_at_debug_level(entries, exchange):
    service.log.setLevel(logging.DEBUG)
    service.log_exchange(exchange)
    assert [entry["PRIORITY"] for entry in entries if "swordfish" in entry["MESSAGE"]] == ["7"]


def test_the_daemon_reports_to_systemd_and_stops_cleanly(journal, bundle, home):
    # A socket's path must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"{folder}/notify")
        manager.settimeout(120)
        environment = {
            "NOTIFY_SOCKET": f"{folder}/notify",
            "BIMAC_BUNDLE": str(bundle.folder),
        }
        # From the checkout, where the `systemd/` folder could shadow the library.
        daemon = subprocess.Popen(
            [*bimac_command(absent=["sounddevice"]), "run"], env=os.environ | environment, cwd=ROOT
        )
        try:
            assert [manager.recv(100), manager.recv(100)] == [b"READY=1", b"WATCHDOG=1"]
            with urlopen(f"http://127.0.0.1:{home.settings.load().page_port}/", timeout=30) as page:
                assert page.url.endswith("/pair")
            assert home.store.is_running("daemon") and home.store.is_running("sender")
            daemon.send_signal(signal.SIGTERM)
            assert daemon.wait(30) == 0
        finally:
            daemon.kill()


def test_systemd_accepts_the_unit(tmp_path):
    require_program("systemd-analyze")
    (tmp_path / UNIT.name).write_text(UNIT.read_text().replace("/usr/bin/bimac", sys.executable))
    verdict = subprocess.run(
        ["systemd-analyze", "verify", tmp_path / UNIT.name], capture_output=True, text=True
    )
    assert verdict.returncode == 0
    assert UNIT.name not in verdict.stderr


def test_the_unit_is_sandboxed():
    require_program("systemd-analyze")
    command = ["systemd-analyze", "security", "--offline=yes", "--threshold=30", UNIT]
    verdict = subprocess.run(command, capture_output=True, text=True)
    assert verdict.returncode == 0, verdict.stdout


@pytest.mark.parametrize("obstacle", ["settings", "bimac page"])
def test_the_page_and_the_outbox_come_up_once_they_can(assistant, home, monkeypatch, obstacle):
    monkeypatch.setattr(run, "RECONNECT_SECONDS", 0.05)
    settings, port = home.settings.path.read_text(), home.settings.load().page_port
    with ExitStack() as other:
        if obstacle == "settings":
            home.settings.path.write_text(f"broken\n{settings}")
            other.callback(home.settings.path.write_text, settings)
        else:
            other.enter_context(Home(home.folder).store.job("sender"))
            other.enter_context(Home(home.folder).store.job("page server"))
        with run.assembled(assistant, Device(home).peripherals, lambda exchange: None):
            assert home.store.is_running("page server")  # The page is where settings are mended.
            if obstacle == "bimac page":
                with pytest.raises(URLError):
                    urlopen(f"http://127.0.0.1:{port}/", timeout=30)
            other.close()
            eventually(lambda: home.store.is_running("sender") and home.store.is_running("page server"))
            time.sleep(0.2)
            with urlopen(f"http://127.0.0.1:{port}/", timeout=30) as page:
                assert page.url.endswith("/pair")


def test_a_second_daemon_stops_before_it_moves_a_pin(home):
    home.settings.change({"outputs.pump": {"pin": 6}})
    with home.store.job("daemon"):
        assert_refused(run_bimac("run"), "another bimac is already the daemon")
    assert not (home.folder / "outputs.json").exists()
