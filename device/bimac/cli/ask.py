import json
import sys
from argparse import Namespace
from contextlib import closing

from bimac.agent.assistant import Assistant, checked_text
from bimac.agent.exchange import Exchange
from bimac.agent.refusals import NOT_CONFIRMED
from bimac.cli.wiring import open_assistant
from bimac.errors import InputError
from bimac.media.photo import read_photo
from bimac.media.recording import read_audio
from bimac.services.delivery import Delivery
from bimac.skills.skill import Proposal


def main(options: Namespace) -> None:
    request = read_audio(options.audio) if options.audio else checked_text(options.text or "")
    photo = read_photo(options.photo) if options.photo else None
    if not request and not photo:
        raise InputError("give a request as TEXT or with --audio, or a --photo to describe")
    assistant = open_assistant()
    Delivery(assistant.home.store, assistant.home.settings.load()).deliver_due()

    exchange = Exchange(assistant.usual_language())
    if photo:
        assistant.look(exchange, photo)
    if request:
        assistant.understand(exchange, request)
    else:
        assistant.describe(exchange)
    with closing(assistant.body.outputs):
        _settle(assistant, exchange, options.yes)
        while assistant.conversation.question and (answer := _typed(exchange.reply)):
            exchange = Exchange(exchange.language, exchange.scene)
            assistant.understand(exchange, answer)
            _settle(assistant, exchange, options.yes)
        assistant.body.outputs.wait()

    if options.json:
        print(json.dumps(exchange.summary(), ensure_ascii=False))
    else:
        print(f"{exchange.reply}\n{exchange.result.link}".strip())


def _settle(assistant: Assistant, exchange: Exchange, yes: bool) -> None:
    goes_on = True
    while goes_on:
        step = assistant.act(exchange)
        if isinstance(step, Proposal):
            read_back = exchange.say(step.read_back)
            step = assistant.carry_out(exchange, step) if yes or _confirmed(read_back) else NOT_CONFIRMED
        goes_on = assistant.conclude(exchange, step)
    assistant.tell_bad_news(exchange)
    assistant.record(exchange)


def _confirmed(read_back: str) -> bool:
    answer = _typed(f"{read_back} [y/N]")
    if answer is None:
        print("bimac: this needs confirming; add --yes, or ask from a terminal", file=sys.stderr)
    return (answer or "").lower() in {"y", "yes", "是", "好", "确认"}


def _typed(prompt: str) -> str | None:
    """None without a terminal."""
    if not (sys.stdin and sys.stdin.isatty()):
        return None
    print(prompt, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()
