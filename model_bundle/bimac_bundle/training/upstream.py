"""Public requests, labelled by the rules in `phrases/intents.toml`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from bimac.parsing.words import Span, fold
from bimac_bundle.training.phrase import NOT_SAID, Phrase, wording

MASSIVE_ENGLISH = "upstream/mikemwai/massive/output/ttd/en-US_train.jsonl"
MASSIVE_CHINESE = "upstream/Blackoutta/ai-engineer-training/week02/amazon_massive_intent_zh-CN/train.jsonl"
CLINC = "upstream/clinc/oos-eval/data/data_full.json"
CHECKED = "requests/train.jsonl"
SLOT = re.compile(r"\[(\w+) : ([^\]]+)\]")
T = TypeVar("T")


class Row(msgspec.Struct):
    """A line of any of the files."""

    id: str = ""
    text: str = ""
    utt: str = ""
    annot_utt: str = ""
    intent: str = ""
    skill: str = ""


class Clinc(msgspec.Struct):
    """Its other splits are for measuring."""

    train: list[tuple[str, str]]
    oos_train: list[tuple[str, str]]


class Mark(msgspec.Struct, forbid_unknown_fields=True):
    find: str = ""
    slots: tuple[str, ...] = ()
    cue: str = ""
    plain: str = ""
    unsure: str = ""


class Rules(msgspec.Struct, forbid_unknown_fields=True):
    overruling: list[str]
    words: dict[str, str]
    intents: dict[str, str]
    rows: dict[str, str]
    choices: dict[str, dict[str, str]]
    marks: dict[str, dict[str, Mark]]


RULES = msgspec.toml.decode((Path(__file__).parent / "phrases/intents.toml").read_bytes(), type=Rules)
INTENTS = {intent: rules for intents, rules in RULES.intents.items() for intent in intents.split()}
EXCEPTIONS = {row: label for label, rows in RULES.rows.items() for row in rows.split()}


def read_upstream(data: Path) -> dict[str, list[Phrase]]:
    """Phrases by family. A translation is in its original's, so that both are held out together."""
    copies: dict[str, list[tuple[str, Phrase]]] = defaultdict(list)
    for family, phrase in (*_massive(data), *_clinc(data)):
        copies[wording(phrase.text)].append((family, phrase))
    kept = {}
    for key, found in copies.items():
        commonest = Counter(phrase.skills for _, phrase in found).most_common(1)[0][0]
        kept[key] = next(copy for copy in found if copy[1].skills == commonest)
    for row in _rows(data / CHECKED):
        key = wording(row.text)
        family, mapped = kept.get(key, (key, Phrase(row.text, ())))
        if mapped.skills != (row.skill,) and set(mapped.skills).isdisjoint(RULES.overruling):
            label = _first(INTENTS.get(f"checked_{row.skill}", row.skill), fold(row.text))
            phrase = _labelled(row.text, label or "drop")
            if phrase.skills == mapped.skills[:1]:
                phrase = replace(mapped, skills=phrase.skills)
            kept[key] = family, phrase
    families = defaultdict(list)
    for key, (family, phrase) in kept.items():
        if key and phrase.skills:
            families[family].append(phrase)
    return dict(families)


def _rows(path: Path) -> list[Row]:
    return msgspec.json.Decoder(Row).decode_lines(path.read_bytes())


def _massive(data: Path) -> Iterator[tuple[str, Phrase]]:
    translations = {row.id: row.text for row in _rows(data / MASSIVE_CHINESE)}
    for row in _rows(data / MASSIVE_ENGLISH):
        label = EXCEPTIONS.get(row.id) or _first(INTENTS[row.intent], fold(row.utt)) or "drop"
        english, chinese = _labelled(row.utt, label, row.annot_utt), _labelled(translations[row.id], label)
        # Translators add and lose details, so a label that the two disagree on is left unknown.
        choices = {name: to for name, to in english.choices.items() if chinese.choices.get(name, to) == to}
        marks = {
            name: mark
            for name, mark in chinese.marks.items()
            if mark != NOT_SAID or english.marks.get(name) == NOT_SAID
        }
        yield row.id, english
        yield row.id, replace(chinese, choices=choices, marks=marks)


def _clinc(data: Path) -> Iterator[tuple[str, Phrase]]:
    splits = msgspec.json.decode((data / CLINC).read_bytes(), type=Clinc)
    for index, (text, intent) in enumerate(splits.train + splits.oos_train):
        label = EXCEPTIONS.get(f"c{index}") or _first(INTENTS[intent], fold(text)) or "drop"
        yield wording(text), _labelled(text, label)


def _labelled(text: str, label: str, annotated: str = "") -> Phrase:
    text, (skills, *given) = " ".join(text.split()), label.split()
    if skills == "drop":
        return Phrase(text, ())
    skill, folded = skills.split("|")[0], fold(text)
    choices = {name: _first(rules, folded) for name, rules in _of(skill, RULES.choices)}
    marks = {name: _mark(rule, folded, annotated) for name, rule in _of(skill, RULES.marks)}
    return Phrase(
        text,
        tuple(skills.split("|")),
        {name: mark for name, mark in marks.items() if mark is not None},
        {name: option.strip("-") for name, option in choices.items() if option and option != "?"}
        | dict(choice.split("=") for choice in given),
    )


def _of(skill: str, table: dict[str, dict[str, T]]) -> list[tuple[str, T]]:
    return [
        entry for skills, entries in table.items() if skill in skills.split() for entry in entries.items()
    ]


def _first(rules: str, text: str) -> str | None:
    for rule in rules.splitlines():
        outcome, _, pattern = rule.partition(" ~ ")
        if _compiled(pattern).search(text):
            return outcome
    return None


def _mark(rule: Mark, text: str, annotated: str) -> Span | None:
    if rule.unsure and _compiled(rule.unsure).search(text):
        return None
    slots = [re.escape(value) for name, value in SLOT.findall(annotated) if name in rule.slots]
    patterns = [*map(_compiled, rule.find.splitlines())]
    if len(slots) > 1:
        return None
    patterns += [re.compile(rf"\b(?:(?:the|my) )?(?P<it>{re.sub(r'^(the|my). ', '', it)})\b") for it in slots]
    match = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
    mark = Span(*match.span("it")) if match else NOT_SAID
    rest = f"{text[: mark.start]} {text[mark.end :]}"
    if rule.cue and _compiled(rule.cue).search(rest):
        return None
    if rule.plain and wording(_compiled(rule.plain).sub("", rest)):
        return None
    return mark if match or rule.cue or rule.plain else None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    while (expanded := re.sub(r"(?<!\?P)<(\w+)>", _word, pattern)) != pattern:
        pattern = expanded
    # In ASCII mode a Chinese character ends an English word.
    return re.compile(pattern, re.ASCII)


def _word(name: re.Match[str]) -> str:
    return f"(?:{'|'.join(RULES.words[name[1]].splitlines())})"
