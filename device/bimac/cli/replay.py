import json
from argparse import Namespace

from bimac.cli.wiring import open_assistant
from bimac.daemon.replay import replay
from bimac.errors import BimacError
from bimac.media.photo import read_photo
from bimac.media.recording import read_audio


def main(options: Namespace) -> None:
    speech = read_audio(options.audio)
    photos = [read_photo(file) for file in options.photo]
    assistant = open_assistant()
    if assistant.home.settings.load().outputs and assistant.home.store.is_running("daemon"):
        raise BimacError("the daemon holds the outputs; stop it first")
    assistant.warm_up()
    for exchange in replay(assistant, photos, speech, confirm=options.yes):
        summary = exchange.summary() | {"wait_ms": exchange.timings_ms.get("wait")}
        print(json.dumps(summary, ensure_ascii=False) if options.json else exchange)
