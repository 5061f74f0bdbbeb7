"""vCard 2.1 to 4.0, a line at a time, so that a bad line costs only itself."""

import quopri
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bimac.language import HAN, Text
from bimac.store.contact_cards import Card, full_name, tidy

WANTED = re.compile(r"(?:[\w-]+\.)?(?:BEGIN|END|N|FN|NICKNAME|ORG|TEL|EMAIL|X-ABLABEL)[;:]", re.IGNORECASE)
QUOTED_PRINTABLE = re.compile(r"[^:]*QUOTED-PRINTABLE", re.IGNORECASE)
LONGEST_LINE = 2000
# With no CHARSET, it is whatever the phone used. Chinese takes two high bytes a character, and Latin-1 one.
PAIRED_BYTES = re.compile(rb"(?:[\x00-\x7f]|[\xa1-\xfe]{2})*")
CUT_OFF = Text(
    "the vCard file is damaged: its last contact is cut off; export it again",
    "vCard文件已损坏，最后一个联系人不完整，请重新导出",
)


@dataclass(frozen=True)
class Field:
    name: str
    parts: list[str]
    """Between its semicolons. None at all if it could not be read."""
    label: str
    group: str

    @property
    def text(self) -> str:
        return ";".join(self.parts)


def vcards(text: str) -> Iterator[Card]:
    """A last card that is cut off is left out, since its number may be cut off too."""
    card: list[Field] | None = None
    for field in map(_field, filter(WANTED.match, _unfolded(text))):
        if field.name in ("BEGIN", "END"):
            if card:
                yield _card(card)
            card = [] if field.name == "BEGIN" else None
        elif card is not None:
            card.append(field)
    if card is not None:
        yield Card("", problems=[CUT_OFF])


def _card(fields: list[Field]) -> Card:
    def first(name: str) -> Field:
        return next((each for each in fields if each.name == name and each.parts), Field(name, [], "", ""))

    family, given, middle, *_ = *first("N").parts, "", "", ""
    from_parts = full_name(given, middle, family).replace(",", " ")
    # Some phones write a Chinese name's display form backwards, with a space.
    is_chinese = re.fullmatch(f"[{HAN}]+", from_parts)
    name = from_parts if is_chinese else first("FN").text or from_parts or " ".join(first("ORG").parts)
    card = Card(name, first("NICKNAME").text)
    labels = {each.group: each.text for each in fields if each.name == "X-ABLABEL" and each.group}
    for each in fields:
        if each.name == "TEL":
            card.phones.append((f"{each.label} {labels.get(each.group, '')}", each.text))
        elif each.name == "EMAIL":
            card.emails.append(each.text)
        if not each.parts and each.name != "ORG":
            who = tidy(name) or "?"
            card.problems.append(
                Text(f"the {each.name} line of {who} cannot be read", f"{who}的{each.name}一行无法读取")
            )
    return card


def _unfolded(text: str) -> Iterator[str]:
    parts, is_quoted = [""], False
    for line in re.split(r"\r*\n|\r", text):
        if is_quoted and parts[-1].endswith("=") and line.upper() != "END:VCARD":
            parts[-1:] = parts[-1][:-1], line
        elif line[:1] in (" ", "\t") and parts[0].upper() not in ("", "END:VCARD"):
            parts.append(line[1:])
        else:
            yield "".join(parts).strip()
            parts, is_quoted = [line], bool(QUOTED_PRINTABLE.match(line))
    yield "".join(parts).strip()


def _field(line: str) -> Field:
    import vobject  # It takes 2 MB, and contacts are seldom imported.

    try:
        name, parameters, value, group = vobject.base.parseLine(line[:LONGEST_LINE])
        if QUOTED_PRINTABLE.match(line):
            charset = next((each[-1] for each in parameters if each[0].upper() == "CHARSET"), "")
            value = _decoded(quopri.decodestring(value.encode()), charset)
        parts = [
            part if isinstance(part, str) else ",".join(part) for part in vobject.vcard.splitFields(value)
        ]
    except (vobject.base.ParseError, ValueError, LookupError):
        return Field(re.split("[;:]", line)[0].rpartition(".")[2].upper(), [], "", "")
    label = " ".join(word for parameter in parameters for word in parameter)
    return Field(name.upper(), [] if "\ufffd" in value else parts, label, (group or "").lower())


def _decoded(data: bytes, charset: str) -> str:
    try:
        return data.decode(charset or "utf-8")
    except UnicodeDecodeError:
        if charset:
            raise
        return data.decode("gb18030" if PAIRED_BYTES.fullmatch(data) else "cp1252")
