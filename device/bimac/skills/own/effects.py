"""Running an owner's webhook or command. Each gives back what it printed, or raises a `ServiceError`."""

import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bimac.language import Text
from bimac.services import network
from bimac.services.network import RefusedError, Service, UncertainError
from bimac.skills.signature import PLACEHOLDER
from bimac.skills.skill import Args

WEBHOOK = Service(Text("the skill's webhook", "这个技能的网络接口"))
KEPT_BYTES = 2000
SERVICE_VARIABLES = ("NOTIFY_SOCKET", "WATCHDOG_", "JOURNAL_STREAM")


def post(url: str, skill: str, args: Args) -> bytes:
    reply = WEBHOOK.fetch("POST", url, json={"skill": skill, "args": dict(args)})
    WEBHOOK.check(reply)
    return reply.content[:KEPT_BYTES]


def run(command: Sequence[str], args: Args, folder: Path) -> bytes:
    # Without its dashes, no value can pass for an option.
    words = [PLACEHOLDER.sub(lambda name: str(args[name[1]]).lstrip("-"), part) for part in command]
    try:
        process = subprocess.Popen(
            words,
            cwd=folder,
            env={name: value for name, value in os.environ.items() if not name.startswith(SERVICE_VARIABLES)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise RefusedError(Text(f"I couldn't start {words[0]}.", f"我无法启动{words[0]}。")) from error

    printed = bytearray()

    def drain() -> None:
        assert process.stdout
        with process.stdout:
            while block := os.read(process.stdout.fileno(), 1 << 16):
                printed.extend(block[: KEPT_BYTES - len(printed)])

    reader = threading.Thread(target=drain, daemon=True)
    reader.start()
    try:
        status = process.wait(network.DEADLINE_SECONDS)
    except subprocess.TimeoutExpired as error:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        raise UncertainError(
            Text("The command took too long, so I stopped it.", "命令超时，已被停止。")
        ) from error
    reader.join(0.2)  # Something that it left running may keep the pipe open.
    if status:
        raise RefusedError(Text(f"The command failed, with status {status}.", f"命令失败，状态码{status}。"))
    return bytes(printed)
