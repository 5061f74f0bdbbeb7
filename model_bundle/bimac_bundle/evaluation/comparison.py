"""After each of our presses, the peer gets the same one, and both do each stage on its own."""

import time
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image

from bimac.agent.assistant import Assistant
from bimac.agent.exchange import Exchange
from bimac.hardware.isolation import Isolated
from bimac.language import Language
from bimac.media.audio import Audio
from bimac.media.photo import read_photo
from bimac.models.runtime import ADAPTER_OFF
from bimac_bundle.evaluation.benchmark import spread
from bimac_bundle.evaluation.direct import reach_first_sound
from bimac_bundle.evaluation.presses import Press
from bimac_bundle.evaluation.stopwatch import Stopwatch

PREFILLED, DECODED = list(range(1000, 1080)), 20  # about a photo and a request; about a call
PEER_SECONDS = 300
SETTLE_SECONDS = 0.2  # for the other side's threads to stop spinning
RATIOS = ("wait", "work", "vision", "prefill", "decode", "hearing")


def _start_peer(models: Path, voices: dict[Language, Path]) -> object:
    from bimac_bundle.evaluation.peer import Peer  # Its libraries must not count toward our memory.

    return Peer(models, voices)


class Comparison(Isolated):
    def __init__(self, assistant: Assistant, models: Path) -> None:
        bundle = assistant.engine.bundle
        voices = {language: bundle.file(f"voice.{language}.onnx") for language in bundle.manifest.voices}
        super().__init__("peer", partial(_start_peer, models, voices))
        self._assistant = assistant
        self._times: dict[str, dict[str, list[float]]] = {
            side: defaultdict(list) for side in ("ours", "peer")
        }

    def after_press(self, press: Press, speech: Audio, exchange: Exchange) -> None:
        photo = read_photo(press.photo)
        same = (photo, speech, press.language, self._tokens_in_call(exchange), exchange.replies[0])
        if not self.is_open:
            self.call("press", *same, seconds=PEER_SECONDS)  # to warm it
        time.sleep(SETTLE_SECONDS)
        peer = self.call("press", *same, seconds=PEER_SECONDS)
        peer |= self.call("prefill_and_decode", PREFILLED, DECODED, seconds=PEER_SECONDS)
        time.sleep(SETTLE_SECONDS)
        ours = self._our_stages(photo, speech) | {"wait": exchange.timings_ms["wait"]}
        # The peer starts at the release, so its wait is all its work.
        for side, stages in (("ours", ours), ("peer", peer | {"wait": peer["work"]})):
            for stage, milliseconds in stages.items():
                self._times[side][stage].append(milliseconds / (DECODED if stage == "decode" else 1))

    def report(self) -> dict[str, Any]:
        ours, peer = ({stage: spread(each) for stage, each in side.items()} for side in self._times.values())
        ratios = {f"{stage}_ratio": peer[stage]["median"] / ours[stage]["median"] for stage in RATIOS}
        ratios["wait_ratio_p95"] = peer["wait"]["p95"] / ours["wait"]["p95"]
        return {"ours_ms": ours, "peer_ms": peer} | {name: round(ratio, 2) for name, ratio in ratios.items()}

    def _tokens_in_call(self, exchange: Exchange) -> int:
        """As the paper writes it: two functional tokens around the values, with no argument names."""
        values = ", ".join(map(repr, exchange.steps[0].values.values()))
        return len(self._assistant.engine.model.encode(f"({values})")) + 2

    def _our_stages(self, photo: Image.Image, speech: Audio) -> dict[str, float]:
        assistant, watch, exchange = self._assistant, Stopwatch(), Exchange("en")
        engine, model = assistant.engine, assistant.engine.model
        assistant.interpreter.planner.decider.prompter.forget()  # The press has just seen this photo.
        with ExitStack() as work:  # It ends at the first sound, before the history is written.
            work.enter_context(watch("work"))
            assistant.look(exchange, photo)
            with watch("hearing"):
                words = assistant.hear(exchange, speech)
            reach_first_sound(assistant, exchange, words, work.close)
        with watch("vision"):
            engine.vision.encode(photo)
        engine.vision.rewind_to_glance(None)
        model.rewind()
        with watch("prefill"):
            logits = model.logits(model.extend(model.embeddings[PREFILLED], gate=ADAPTER_OFF)[-1])
        with watch("decode"):
            for _ in range(DECODED):
                token = model.embeddings[[int(logits.argmax())]]
                logits = model.logits(model.extend(token, gate=ADAPTER_OFF)[-1])
        return watch.ms
