"""Answers from the photo in Chinese. The model reads only English, so each part is looked up."""

import re
from dataclasses import dataclass, replace

from bimac.language import Text
from bimac.parsing.numbers import counts
from bimac.skills.shared.inquiry import Inquiry
from bimac.skills.shared.presence import SHOWS, first_in_view, names_something, one_or_some, verdict
from bimac.skills.signature import Question
from bimac.skills.skill import Context

MAX_TOKENS, MOST_LISTED = 16, 4
# In each, `it` is the thing that was named, or else whatever is in view.
ASKED = {
    "what": Text("What kind of {thing} is this?", "这是{answer}。"),
    "attribute": Text("What {aspect} is {it}?", "{it}的{aspect}是{answer}。"),
    "colour": Text("What color is {it}?", "{it}是{answer}的。"),
    "material": Text("What material is {it} made of?", "{it}的材质看起来是{answer}。"),
    "use": Text("What is {it} used for?", "{it}的用途是{answer}。"),
    "count": Text("How many {thing}s are there?", "我数到{answer}{aspect}{thing}。"),
    "doing": Text("What is {it} doing?", "{it}在{answer}。"),
    "object": Text("What does {it} {aspect}?", "{it}{aspect}的是{answer}。"),
    "where": Text("Where is {it} in the picture?", "{it}在{answer}。"),
    "at": Text("What is {relation} {it}?", "{it}{relation}有{answer}。"),
}
# The question, and the replies for yes and for no.
CLOSED = {
    "is": ("Is {it} {aspect}?", "是的，{it}看起来是{aspect}的。", "不是，{it}看起来不是{aspect}的。"),
    "does": ("Does {it} {aspect}?", "是的，{it}在{aspect}。", "不是，{it}看起来没有在{aspect}。"),
    "located": (
        "Is {it} {relation} the {other}?",
        "是的，{it}在{other}{relation}。",
        "不是，{it}不在{other}{relation}。",
    ),
    "is_a": ("Is this {some}?", "是的，看起来是{other}。", "不是，看起来不是{other}。"),
    "present": (SHOWS + " {some}{there}?", "是的，我看到了{other}。", "没有，我没看到{other}。"),
}
SIDES = {
    "in front of": "前面", "next to": "旁边", "left of": "左边", "right of": "右边", "outside": "外面",
    "behind": "后面", "under": "下面", "above": "上方", "near": "附近", "on": "上", "in": "里", "at": "那里",
}  # fmt: skip
OPPOSITES = {"open": "closed", "closed": "open", "on": "off", "off": "on"}
PHRASE = re.compile(
    rf"(?:(?P<deed>\w+ing)\b ?)?(?:(?P<side>{'|'.join(SIDES)}) )?(?:(?:an?|the|its|his|her) )?(?P<thing>.*)"
)
BETWEEN_THINGS = re.compile(
    rf",|\b(?:{'|'.join(SIDES)}|and|with|is|are|has|of|by|there|\w+(?<!build)ing|sits|stands)\b"
)


@dataclass(frozen=True)
class ChineseAnswers:
    said: Inquiry
    context: Context

    def in_english(self, thing: str) -> Inquiry | None:
        """With that sense of its thing. None if the dictionary lacks one of its other words."""
        said, lexicon = self.said, self.context.lexicon
        if said.asks in ("present", "is_a", "located", "either") and not said.other:
            return None
        others = lexicon.english_names(said.other) or [said.other]
        other = (said.asks == "present" and first_in_view(others, self.context.photo)) or others[0]
        english = replace(
            said,
            thing=thing,
            other=OPPOSITES.get(said.state, other),
            relation=said.relation.replace("_", " "),
        )
        if said.asks == "count" or said.state or not said.aspect:
            english = replace(english, aspect=said.state)
        elif senses := lexicon.senses(said.aspect):
            # Of a word's senses, the one that makes the whole question most like the one that was asked.
            wordings = {_question(replace(english, aspect=sense)): sense for sense in senses}
            english = replace(english, aspect=wordings[lexicon.likest(self.context.request, wordings)])
        return english if _question(english).isascii() else None

    def answer(self, english: Inquiry) -> str:
        """Empty if the model cannot tell."""
        scene, said, question = self.context.photo, self.said, _question(english)
        parts = vars(said) | {"it": said.thing or "它", "relation": SIDES.get(english.relation or "on")}
        if said.asks in CLOSED:
            holds = verdict(scene.vision, scene.sight.image, question)
            return "" if holds is None else CLOSED[said.asks][1 if holds else 2].format_map(parts)
        if said.asks == "either":
            first = scene.vision.prefers(scene.sight.image, question, english.aspect, english.other)
            return f"看起来是{said.aspect if first else said.other}{'的' * bool(said.thing)}。"
        answer = scene.vision.sentence(
            scene.sight, Question(f"{question} Answer briefly.", ""), MAX_TOKENS
        ).rstrip(".")
        if said.asks == "at" and not names_something(answer, scene):
            return ""
        if said.asks == "count":
            words = next((str(found.value) for found in counts(answer.lower())), "")
            parts["aspect"] = said.aspect or "个"
        else:
            words = "、".join(
                dict.fromkeys(map(self._phrase, re.split(", and |, | and ", answer)[:MOST_LISTED]))
            )
        return words and ASKED[said.asks].zh.format_map(parts | {"answer": words})

    def described(self) -> str:
        """The things that the glance names."""
        scene = self.context.photo
        pieces = filter(None, (piece.strip(" .") for piece in BETWEEN_THINGS.split(scene.caption.lower())))
        things = [
            self.context.local(scene.name),
            *(each for each in map(self.context.local, pieces) if not each.isascii()),
        ]
        return f"我看到了{'、'.join([*dict.fromkeys(things)][:MOST_LISTED])}。"

    def _phrase(self, english: str) -> str:
        """ "Sitting on the sofa" keeps its deed and its place. Anything else comes down to a name."""
        lexicon = self.context.lexicon
        if self.said.asks not in ("doing", "where", "use"):
            return lexicon.translate(english, "zh")
        deed, side, thing = PHRASE.findall(english.lower())[0]
        deed, thing = deed and lexicon.deed(deed, english), thing and lexicon.translate(thing, "zh")
        if thing in SIDES.values() or not (side or self.said.asks == "where"):
            return f"{deed}{thing}"
        return f"{thing}{SIDES[side or 'at']}{deed * (self.said.asks != 'where')}"


def _question(english: Inquiry) -> str:
    it = f"the {english.thing}" if english.thing else "it"
    parts = vars(english) | {
        "it": it,
        "thing": english.thing or "thing",
        "relation": english.relation or "on",
    }
    if english.asks == "either":
        return f"Is {it} {english.aspect} or {english.other}?"
    if english.asks == "what" and not english.thing:
        return "What is this?"
    if english.asks in CLOSED:
        there = f" {parts['relation']} {it}" * bool(english.thing)
        return CLOSED[english.asks][0].format_map(
            parts | {"some": one_or_some(english.other), "there": there}
        )
    return ASKED[english.asks].en.format_map(parts) if english.asks in ASKED else ""
