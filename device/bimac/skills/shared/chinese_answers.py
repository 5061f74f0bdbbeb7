"""Answers from the photo in Chinese. The model reads only English, so each part is looked up."""

import re
from dataclasses import dataclass, replace

from bimac.language import Text
from bimac.models.questions import OPPOSITES
from bimac.parsing.numbers import counts
from bimac.skills.shared import chinese_wording as wording
from bimac.skills.shared.english_answers import LEADS, finished, named, things_at
from bimac.skills.shared.inquiry import Inquiry
from bimac.skills.shared.presence import SHOWS, first_in_view, one_or_some, verdict
from bimac.skills.signature import Question
from bimac.skills.skill import Context

MAX_TOKENS = 16
PRONOUN = re.compile("(?<!其)[他她它]们?")
# In each, `it` is the thing that was named, or else whatever is in view.
ASKED = {
    "what": Text("What {thing} is this?", "这是{answer}。"),
    "attribute": Text("What {aspect} is {it}?", "{aspect}看起来是{answer}。"),
    "colour": Text("What color is {it}?", "{it}是{answer}的。"),
    "material": Text("What material is {it} made of?", "{it}的材质看起来是{answer}。"),
    "use": Text("What is {it} used for?", "{it}的用途是{answer}。"),
    "count": Text("How many {thing}s are there?", "我数到{answer}{aspect}{thing}。"),
    "doing": Text("What is {it} doing?", "{it}在{answer}。"),
    "object": Text("What is {it} {aspect}?", "{it}{aspect}的是{answer}。"),
    "where": Text("Where is {it}?", "{it}在{answer}。"),
    "at": Text("What is {relation} {it}?", "{it}{relation}有{answer}。"),
}
# The question, and the replies for yes and for no.
CLOSED = {
    "is": ("Is {it} {aspect}?", "是的，{it}看起来是{aspect}的。", "不是，{it}看起来不是{aspect}的。"),
    "does": ("Is {it} {aspect}?", "是的，{it}在{aspect}。", "不是，{it}看起来没有在{aspect}。"),
    "located": (
        "Is {it} {relation} the {other}?",
        "是的，{it}在{other}{relation}。",
        "不是，{it}不在{other}{relation}。",
    ),
    "is_a": ("Is this {some}?", "是的，看起来是{other}。", "不是，看起来不是{other}。"),
    "present": (SHOWS + " {some}{there}?", "是的，我看到{there}{other}。", "没有，我没看到{there}{other}。"),
}


@dataclass(frozen=True)
class ChineseAnswers:
    said: Inquiry
    context: Context

    def in_english(self, thing: str) -> Inquiry | None:
        """With that sense of its thing. None if a part is missing, or is not in the dictionary."""
        said, lexicon = self.said, self.context.lexicon
        if said.asks in ("present", "is_a", "located", "either") and not said.other:
            return None
        if said.asks in ("object", "does", "attribute") and not said.aspect:
            return None
        is_quality = said.asks == "either" and said.thing
        others = (lexicon.senses if is_quality else lexicon.english_names)(said.other) or [said.other]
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
            if said.asks in ("object", "does"):
                senses = [_participle(sense) for sense in senses]
            # Of a word's senses, the one that makes the whole question most like the one that was asked.
            wordings = {_question(replace(english, aspect=sense)): sense for sense in senses}
            english = replace(english, aspect=wordings[lexicon.likest(self.context.request, wordings)])
        return english if _question(english).isascii() else None

    def answer(self, english: Inquiry) -> str:
        """Empty if the model cannot tell."""
        scene, said, question = self.context.photo, self.said, _question(english)
        it = said.thing or next(iter(PRONOUN.findall(self.context.request)), "它")
        parts = vars(said) | {"it": it, "relation": wording.SIDES[english.relation or "on"]}
        if said.asks in CLOSED:
            if (holds := verdict(scene.vision, scene.sight.image, question)) is None:
                return ""
            place = said.thing + parts["relation"]  # A hat is "on" a man in English only.
            is_placed = said.thing and said.relation and place[: len(said.thing) + 1] in self.context.request
            there = f"{place}有" if is_placed else "了" * holds
            return CLOSED[said.asks][1 if holds else 2].format_map(parts | {"there": there})
        if said.asks == "either":
            first = scene.vision.prefers(scene.sight.image, question, english.aspect, english.other)
            return f"看起来是{said.aspect if first else said.other}{'的' * bool(said.thing)}。"
        words = self._words(question, english)
        parts |= {"answer": words, "aspect": said.aspect or "个"}
        reply = words and ASKED[said.asks].zh.format_map(parts)
        return re.sub("在(?=.着)", "正", reply)  # One is not 在 a posture.

    def described(self) -> str:
        """The things that the glance names."""
        name, others = self.context.local(self.context.photo.name), self._others()
        things = others if name.isascii() and others else [name, *others]
        return f"我看到了{'、'.join(things[: wording.MOST_LISTED])}。"

    def what_else(self) -> str:
        others = self._others()[: wording.MOST_LISTED]
        return f"我还看到了{'、'.join(others)}。" if others else ""

    def _others(self) -> list[str]:
        """Those of the caption. "Ankle boots" need no "boots" after them."""
        scene = self.context.photo
        said = [self.context.local(scene.name), *wording.things_in(scene.name.rpartition(" ")[2])]
        return [each for each in dict.fromkeys(wording.things_in(scene.caption)) if each not in said]

    def _words(self, question: str, english: Inquiry) -> str:
        """What fills the gap in the reply."""
        context, lexicon, scene = self.context, self.context.lexicon, self.context.photo
        # These are answered better as sentences.
        match english.asks:
            case "what":
                name = named(question, context) if english.thing else scene.name
                return wording.kind_of(self.said.thing, name, lexicon)
            case "at":
                things = things_at(finished(question, LEADS["at"], context), english, context)
                return things and wording.names(things, lexicon)
            case "where":
                lead = f"The {english.thing} is" if english.thing else "It is"
                return wording.place(finished(question, lead, context).rstrip("."), lexicon)
            case "use":
                return wording.deed(finished(question, "It is used for", context).rstrip("."), lexicon)
        asked = Question(f"{question} Answer briefly.", "")
        answer = scene.vision.sentence(scene.sight, asked, MAX_TOKENS).rstrip(".")
        match english.asks:
            case "count":
                return next((str(found.value) for found in counts(answer.lower())), "")
            case "colour":
                return wording.colours(answer)
            case "material":
                return wording.materials(answer, lexicon)
            case "attribute":
                return wording.quality(answer, lexicon)
            case "doing":
                return wording.deed(answer, lexicon)
            case _:
                return wording.names(answer, lexicon)


def _participle(verb: str) -> str:
    first, gap, rest = verb.partition(" ")
    return verb if first.endswith("ing") else f"{re.sub('(?<=[^e])e$', '', first)}ing{gap}{rest}"


def _question(english: Inquiry) -> str:
    it = f"the {english.thing}" if english.thing else "it"
    parts = vars(english) | {
        "it": it,
        "thing": english.thing or "thing",
        "relation": english.relation or "on",
    }
    if english.asks == "either":
        return f"Is {it} {english.aspect} or {english.other}?"
    if english.asks in CLOSED:
        there = f" {english.relation} {it}" * bool(english.thing and english.relation)
        return CLOSED[english.asks][0].format_map(
            parts | {"some": one_or_some(english.other), "there": there}
        )
    return ASKED[english.asks].en.format_map(parts) if english.asks in ASKED else ""
