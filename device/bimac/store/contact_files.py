"""Reading contacts from vCard files, and from Google's, Outlook's and Thunderbird's CSV."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bimac.errors import DataError
from bimac.language import HAN, Text
from bimac.media.files import decode_text
from bimac.parsing.dialling import international, tail
from bimac.parsing.words import EMAIL
from bimac.store.contacts import Contact
from bimac.store.vcards import Field, vcards

MAX_MEGABYTES = 20
MOBILE = re.compile("mobile|cell|iphone|移动|手机|手機|行動", re.IGNORECASE)
TAKES_NO_TEXTS = re.compile("fax|pager|传真|傳真", re.IGNORECASE)
ROUNDED = re.compile(r"\d[.,]\d+E\+?\d+", re.IGNORECASE)

# Column headings, in lower case.
FULL_NAME = ("name", "full name", "display name", "姓名")
GIVEN_NAME = ("first name", "given name", "名", "名字")
MIDDLE_NAME = ("middle name", "additional name", "中间名", "中間名")
FAMILY_NAME = ("last name", "family name", "姓", "姓氏")
COMPANY = ("organization name", "organization 1 - name", "company", "单位", "公司")
NICKNAME = ("nickname", "昵称", "暱稱")
EMAIL_COLUMN = re.compile(
    r"(primary |secondary )?e[- ]?mail( \d+)?(( -)? value| address)?"
    r"|(电子邮件|電子郵件)( ?\d)?( ?地址)?( ?\d)?|邮箱"
)
PHONE_COLUMN = re.compile(
    r"phone( \d+( -)? value| number)?|(mobile|cell)( number)?"
    r"|(mobile|cell|home|work|business|primary|other) phone( \d)?"
    r"|(移动|住宅|商务|主要|其他|行動|商務)(电话|電話)( ?\d)?|(手机|电话)(号码?)?"
)


@dataclass
class Card:
    name: str
    nickname: str = ""
    phones: list[tuple[str, str]] = field(default_factory=list)
    """Each with its label."""
    emails: list[str] = field(default_factory=list)
    problems: list[Text] = field(default_factory=list)


@dataclass(frozen=True)
class Imported:
    contacts: list[Contact]
    people: int
    skipped: int
    """Entries with no name, or with no usable number or address."""
    problems: tuple[Text, ...]
    """What was left out, and why."""


def read_contacts(data: bytes, region: str = "") -> Imported:
    if len(data) > MAX_MEGABYTES * 1_000_000:
        raise DataError(
            f"the contacts file is larger than the limit of {MAX_MEGABYTES} MB",
            f"联系人文件超过了{MAX_MEGABYTES} MB的上限",
        )
    text = _text_of(data)
    is_vcard = re.search(r"(?:^|[\r\n])[ \t]*BEGIN:VCARD", text, re.IGNORECASE)
    cards = list(map(_vcard, vcards(text)) if is_vcard else _rows(text))
    people = [list(_contacts(card, region)) for card in cards]
    problems = tuple(problem for card in cards for problem in card.problems)
    if not any(people):
        nobody = Text(
            "the contacts file has nobody with both a name and a phone number or email address",
            "联系人文件里没有既有姓名又有电话或邮箱的人",
        )
        cause = problems[0] if problems else nobody
        raise DataError(cause.en, cause.zh)
    contacts = [contact for person in people for contact in person]
    return Imported(contacts, sum(map(bool, people)), people.count([]), problems)


def contacts_of(name: str, nickname: str, address: str, region: str = "") -> list[Contact]:
    """What the owner typed by hand: `address` is a number or an email address."""
    card = Card(name, nickname, emails=[address]) if "@" in address else Card(name, nickname, [("", address)])
    if contacts := list(_contacts(card, region)):
        return contacts
    raise DataError(
        "a contact needs a name, and a phone number or an email address",
        "联系人需要姓名，以及电话号码或邮箱",
        "address" if _tidy(name) else "name",
    )


def _text_of(data: bytes) -> str:
    """Unicode with a few bad bytes is still Unicode: as any other encoding, every name is garbled."""
    text = data.decode(json.detect_encoding(data), "replace")
    bad = text.count("\ufffd")
    if 2 * bad > len(text) - len(text.encode("ascii", "ignore")) - bad:
        text = decode_text(data) or ""
    if data and (not text or text.count("\0", 0, 100) > 3):
        raise DataError(
            "the contacts file is not text; export it as vCard or CSV",
            "联系人文件不是文本，请导出为vCard或CSV",
        )
    return text


def _contacts(card: Card, region: str) -> Iterator[Contact]:
    name, nickname = _tidy(card.name), _tidy(card.nickname)
    if not name or "\ufffd" in name:
        return
    numbers = []
    for label, written in card.phones:
        if (found := _dialable(written)) and not TAKES_NO_TEXTS.search(label):
            numbers += [(label, international(number, region)) for number in found]
        elif not found and _tidy(written):
            card.problems.append(_left_out(_tidy(written), name))
    # A landline takes no texts, so it is kept only for someone who has nothing else.
    kept = [number for label, number in numbers if MOBILE.search(label)] or [number for _, number in numbers]
    # Of two ways to write one number, the longer has its country.
    for number in {tail(number): number for number in sorted(kept, key=len)}.values():
        yield Contact(name, nickname, "phone", number)
    for address in dict.fromkeys(_tidy(address).lower().removeprefix("mailto:") for address in card.emails):
        if len(address) < 255 and re.fullmatch(EMAIL, address):
            yield Contact(name, nickname, "email", address)
        elif address:
            card.problems.append(_left_out(address, name))


def _left_out(written: str, name: str) -> Text:
    if ROUNDED.fullmatch(written):
        return Text(
            f"a spreadsheet has rounded the number of {name} to {written}; import the file as exported",
            f"表格软件把{name}的号码变成了{written}，请导入未经修改的文件",
        )
    return Text(
        f'{name} has "{written}", which is no phone number or email address',
        f"{name}的“{written}”不是电话号码或邮箱",
    )


def _tidy(text: str) -> str:
    plain = unicodedata.normalize("NFKC", text[:300])
    return " ".join("".join(c for c in plain if c.isprintable() or c.isspace()).split())


def _dialable(written: str) -> list[str]:
    """A slash may stand after the area code, or between two whole numbers."""
    written = _tidy(written).removeprefix("tel:").strip("'=\"").replace("(0)", "")
    if ROUNDED.fullmatch(written):
        return []
    written = re.split(r"(?i)[,;#转]| ?(?:x|ext)", re.sub(r"^(\d{7,})\.0$", r"\1", written))[0]
    parts = re.sub(r"[\s().‐–-]", "", written).split("/")
    numbers = parts if min(map(len, parts)) >= 10 else ["".join(parts)]
    return [number for number in numbers if re.fullmatch(r"\+?[0-9]{3,15}", number)]


def _full_name(given: str, middle: str, family: str) -> str:
    given, middle, family = given.strip(), middle.strip(), family.strip()
    chinese = family + given + middle
    return chinese if re.fullmatch(f"[{HAN}]+", chinese) else f"{given} {middle} {family}".strip()


def _vcard(fields: list[Field] | None) -> Card:
    if fields is None:
        cut_off = Text(
            "the vCard file is damaged: its last contact is cut off; export it again",
            "vCard文件已损坏，最后一个联系人不完整，请重新导出",
        )
        return Card("", problems=[cut_off])

    def first(name: str) -> Field:
        return next((each for each in fields if each.name == name and each.parts), Field(name, [], "", ""))

    family, given, middle, *_ = *first("N").parts, "", "", ""
    from_parts = _full_name(given, middle, family).replace(",", " ")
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
            who = _tidy(name) or "?"
            card.problems.append(
                Text(f"the {each.name} line of {who} cannot be read", f"{who}的{each.name}一行无法读取")
            )
    return card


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
        raise DataError(f"the CSV file is damaged: {error}", f"CSV文件已损坏：{error}") from error
    raise DataError(
        "this is neither a vCard file nor a CSV file with a Name or First Name column",
        "这既不是vCard文件，也不是带有“姓名”一栏的CSV文件",
    )


def _row(cells: dict[str, str]) -> Card:
    def first(headings: Iterable[str]) -> str:
        return next((cells[heading] for heading in headings if cells.get(heading, "").strip()), "")

    card = Card(
        _full_name(*map(first, (GIVEN_NAME, MIDDLE_NAME, FAMILY_NAME))) or first(FULL_NAME) or first(COMPANY),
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
