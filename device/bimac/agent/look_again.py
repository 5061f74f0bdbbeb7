"""Asking a fresh photo whether something has worked."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from PIL import Image

from bimac.errors import HardwareError
from bimac.language import Text
from bimac.media.legibility import is_dark
from bimac.models.engine import Engine
from bimac.models.vision import Vision
from bimac.skills.shared.conditions import Translate, question_about, taken_for_granted
from bimac.skills.shared.presence import is_in_view, verdict
from bimac.skills.skill import Check, Outcome, Proposal, Result
from bimac.step import Step

log = logging.getLogger(__name__)

Camera = Callable[[], Image.Image | None]

SETTLE_SECONDS = 0.7

VERDICTS = {
    True: Result(Outcome.DONE, Text("I looked again, and it worked.", "我又看了一眼，成功了。")),
    False: Result(Outcome.FAILED, Text("I looked again, and it didn't work.", "我又看了一眼，没有成功。")),
    None: Result(Outcome.UNKNOWN, Text("I can't tell whether it worked.", "我看不出有没有成功。")),
}
TRIED_TWICE = Text("I tried twice.", "我试了两次。")


def holds(vision: Vision, photo: Image.Image, question: str, expected: bool = True) -> bool | None:
    """None if it cannot tell, as when what the question is about is out of sight."""
    if is_dark(photo):
        return None
    image, about = vision.encode(photo), taken_for_granted(question)
    if about and not is_in_view(vision, image, about):
        return None
    found = verdict(vision, image, question)
    return None if found is None else found == expected


def asks_for_a_check(question: Step) -> bool:
    return bool(question.detail("checks"))


def as_asked(check: Check, question: Step, translate: Translate) -> Check:
    """The step knows which state to expect of its own device. Anything else is looked for as it was said."""
    if question.detail("checks") != "sight":
        return check
    asked, expected = question_about(str(question.detail("condition")) or question.words, translate) or (
        "",
        True,
    )
    return replace(check, question=asked, expected=expected)


@dataclass(frozen=True)
class LookAgain:
    engine: Engine
    camera: Camera | None

    def __call__(self, proposal: Proposal, question: Step | None, began: float) -> Result:
        """`question` is a spoken check, if any. `began` is when the switch was made, by `time.monotonic`."""
        check = proposal.check or Check("", True)
        if question:
            check = as_asked(check, question, self.engine.lexicon.translate)
        if (worked := self._look(check, began)) is not False or not check.is_repeatable:
            return VERDICTS[worked]
        if not (again := proposal.carry_out()).outcome.went_well:
            return replace(again, reply=VERDICTS[False].reply + again.reply)
        result = VERDICTS[self._look(check, time.monotonic())]
        return replace(result, reply=TRIED_TWICE + result.reply)

    def _look(self, check: Check, began: float) -> bool | None:
        if not (check.question and self.camera):
            return None
        time.sleep(SETTLE_SECONDS)
        try:
            photo = self.camera()
        except HardwareError as error:
            log.error("no photo: %s", error)
            return None
        is_late = 0 < check.lasts < time.monotonic() - began
        worked = holds(self.engine.vision, photo, check.question, check.expected) if photo else None
        return None if is_late and not worked else worked
