"""Reading contacts from vCard files, and from Google's and Outlook's CSV."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import vobject

from bimac.errors import InputError
from bimac.language import HAN
from bimac.media.files import decode_text
from bimac.parsing.words import EMAIL
from bimac.store.contacts import Contact

MAX_MEGABYTES = 20
MOBILE = re.compile("mobile|cell|iphone|移动|手机|行動", re.IGNORECASE)

# Column headings, in lower case.
FULL_NAME = ("name", "full name", "display name", "姓名")
GIVEN_NAME = ("first name", "given name", "名", "名字")
FAMILY_NAME = ("last name", "family name", "姓", "姓氏")
COMPANY = ("organization name", "organization 1 - name", "company", "单位", "公司")
NICKNAME = ("nickname", "昵称", "暱稱")
EMAIL_COLUMN = re.compile(r"e-?mail( \d+)?( - value| address)?|(电子邮件|電子郵件)( ?\d)?( ?地址)?( ?\d)?")
PHONE_COLUMN = re.compile(
    r"phone( \d+ - value| number)?|mobile|(mobile|home|business|primary|other) phone( \d)?"
    r"|(移动|住宅|商务|主要|其他|行動|商務)(电话|電話)( ?\d)?|手机|电话"
)


@dataclass
class Card:
    name: str
    nickname: str = ""
    phones: list[tuple[str, str]] = field(default_factory=list)
    """Each with its label."""
    emails: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Imported:
    contacts: list[Contact]
    people: int
    skipped: int
    """Entries with no name, or with no usable number or address."""


def read_contacts(data: bytes) -> Imported:
    if len(data) > MAX_MEGABYTES * 1_000_000:
        raise InputError(f"the contacts file is larger than the limit of {MAX_MEGABYTES} MB")
    if (text := decode_text(data)) is None:
        raise InputError("the contacts file is not text; export it as vCard or CSV")
    is_vcard = re.search(r"^BEGIN:VCARD", text, re.IGNORECASE | re.MULTILINE)
    people = [list(_contacts(card)) for card in (_vcards(text) if is_vcard else _rows(text))]
    if not any(people):
        raise InputError("the contacts file has nobody with both a name and a phone number or email address")
    return Imported(
        [contact for person in people for contact in person], sum(map(bool, people)), people.count([])
    )


def contacts_of(name: str, nickname: str, address: str) -> list[Contact]:
    """What the owner typed by hand: `address` is a number or an email address."""
    if contacts := list(_contacts(Card(name, nickname, [("", address)], [address]))):
        return contacts
    raise InputError("a contact needs a name, and a phone number or an email address")


def _contacts(card: Card) -> Iterator[Contact]:
    name, nickname = _tidy(card.name), _tidy(card.nickname)
    if not name:
        return
    numbers = [(label, number) for label, written in card.phones if (number := _dialable(written, name))]
    # A landline takes no texts, so it is kept only for someone who has nothing else.
    mobiles = [number for label, number in numbers if MOBILE.search(label)]
    for number in dict.fromkeys(mobiles or [number for _, number in numbers]):
        yield Contact(name, nickname, "phone", number)
    for address in dict.fromkeys(_tidy(address).lower().removeprefix("mailto:") for address in card.emails):
        if len(address) < 255 and re.fullmatch(EMAIL, address):
            yield Contact(name, nickname, "email", address)


def _tidy(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text[:300])
    return " ".join("".join(c for c in plain if c.isprintable() or c.isspace()).split())


def _dialable(written: str, name: str) -> str:
    written = _tidy(written).removeprefix("tel:").strip("'=\"").replace("(0)", "")
    if re.fullmatch(r"\d[.,]\d+E\+?\d+", written, re.IGNORECASE):
        raise InputError(
            f"a spreadsheet has rounded the number of {name} to {written}; import the file as exported"
        )
    number = re.sub(
        r"[\s().‐–-]", "", re.split(r"[,;#]| ?(?:x|ext)", re.sub(r"^(\d{7,})\.0$", r"\1", written))[0]
    )
    return number if re.fullmatch(r"\+?[0-9]{3,15}", number) else ""


def _full_name(given: str, family: str) -> str:
    given, family = given.strip(), family.strip()
    return family + given if re.fullmatch(f"[{HAN}]+", family + given) else f"{given} {family}".strip()


def _vcards(text: str) -> Iterator[Card]:
    # Photos are most of a file's bytes, and Android folds them in a way that the parser rejects.
    text = re.sub(r"(?im)^PHOTO[;:].*\n(?:(?:[ \t].*|[A-Za-z0-9+/=]*\r?)\n)*", "", text)
    text = re.sub(r"(?m)^[ \t]+\r?$", "", text)  # It would pass for the continuation of a line.
    try:
        for entry in vobject.readComponents(text, allowQP=True):
            yield _vcard(entry.contents)
    except (vobject.base.VObjectError, ValueError, LookupError) as error:
        line = getattr(error, "lineNumber", None)
        raise InputError(
            f"the vCard file is damaged{f' near line {line}' if line else ''}; export it again"
        ) from error


def _vcard(lines: dict[str, list[Any]]) -> Card:
    def first(name: str) -> Any:
        return lines[name][0].value if name in lines else ""

    def joined(parts: str | list[str]) -> str:
        return parts if isinstance(parts, str) else " ".join(map(joined, parts))

    parts = first("n")
    from_parts = _full_name(joined(parts.given), joined(parts.family)) if parts else ""
    # Some phones write a Chinese name's display form backwards, with a space.
    name = (
        from_parts
        if re.fullmatch(f"[{HAN}]+", from_parts)
        else first("fn") or from_parts or joined(first("org"))
    )
    phones = [(f"{line.params} {line.singletonparams}", line.value) for line in lines.get("tel", [])]
    return Card(name, first("nickname"), phones, [line.value for line in lines.get("email", [])])


def _rows(text: str) -> Iterator[Card]:
    try:
        for delimiter in ",;\t":
            rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
            for _, row in zip(range(10), rows, strict=False):  # A title may stand above the headings.
                headings = [_tidy(cell).lower().replace("_", " ") for cell in row]
                if {*FULL_NAME, *GIVEN_NAME, *FAMILY_NAME} & {*headings}:
                    filled = (row for row in rows if any(map(str.strip, row)))
                    yield from (_row(dict(zip(headings, row, strict=False))) for row in filled)
                    return
    except csv.Error as error:
        raise InputError(f"the CSV file is damaged: {error}") from error
    raise InputError("this is neither a vCard file nor a CSV file with a Name or First Name column")


def _row(cells: dict[str, str]) -> Card:
    def first(headings: Iterable[str]) -> str:
        return next((cells[heading] for heading in headings if cells.get(heading, "").strip()), "")

    card = Card(
        _full_name(first(GIVEN_NAME), first(FAMILY_NAME)) or first(FULL_NAME) or first(COMPANY),
        first(NICKNAME),
    )
    for heading, cell in cells.items():
        values = cell.split(":::")  # Google's separator
        if EMAIL_COLUMN.fullmatch(heading):
            card.emails += values
        elif PHONE_COLUMN.fullmatch(heading):
            label = first(heading.replace("value", kind) for kind in ("label", "type"))
            card.phones += [(f"{heading} {label}", value) for value in values]
    return card
