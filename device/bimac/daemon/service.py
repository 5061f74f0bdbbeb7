"""Life under systemd: readiness, the watchdog and the journal."""

import importlib
import logging
import os
import sys
from typing import Any

from bimac.agent.exchange import Exchange
from bimac.errors import BimacError

log = logging.getLogger("bimac")


def is_supervised() -> bool:
    return "NOTIFY_SOCKET" in os.environ


def notify(state: str) -> None:
    if is_supervised():
        _systemd("daemon").notify(state)


def start_logging(level: str) -> None:
    """To the journal, with fields, when systemd started us; else to the terminal."""
    if _stderr_is_journal():
        handler = _systemd("journal").JournalHandler(SYSLOG_IDENTIFIER="bimac")
    else:
        handler = logging.StreamHandler()
    # Libraries stay at warnings: at debug level, Piper would log every reply.
    logging.basicConfig(handlers=[handler], format="%(message)s", level=logging.WARNING, force=True)
    log.setLevel(level.upper())


def log_exchange(exchange: Exchange) -> None:
    """One entry a request. What was said and seen gets an entry of its own, at debug level only."""
    steps, timings = exchange.skills, exchange.timings_ms
    fields = {
        "BIMAC_SKILL": steps[0],
        "BIMAC_OUTCOME": exchange.outcome.value,
        "BIMAC_LANGUAGE": exchange.language,
    }
    fields |= {f"BIMAC_{stage.upper()}_MS": str(ms) for stage, ms in timings.items()}
    stages = ", ".join(f"{stage} {ms} ms" for stage, ms in timings.items())
    log.info("%s: %s (%s)", ", ".join(steps), exchange.outcome, stages, extra=fields)
    log.debug(
        "heard %r, called %s, replied %r", exchange.transcript, exchange.calls(), exchange.reply_on_record
    )


def _stderr_is_journal() -> bool:
    """The variable alone is not enough: a desktop's terminals inherit it."""
    stderr = os.fstat(sys.stderr.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{stderr.st_dev}:{stderr.st_ino}"


def _systemd(module: str) -> Any:
    """Names the submodule, since a checkout's `systemd/` folder passes for the package itself."""
    try:
        return importlib.import_module(f"systemd.{module}")
    except ImportError as error:
        raise BimacError("running under systemd needs systemd-python; install the pi extra") from error
