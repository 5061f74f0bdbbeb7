# ruff: noqa: E501  The samples keep the lines of real exports.
import pytest
from hypothesis import given, strategies as st

from bimac.errors import InputError
from bimac.store.contact_files import read_contacts
from bimac.store.contact_search import matches
from bimac.store.contacts import Contact
from support import assert_refused, run_bimac

IPHONE = """BEGIN:VCARD
VERSION:3.0
N:Núñez;José;;;
FN:José Núñez
item1.EMAIL;type=INTERNET;type=pref:Jose@Example.com
item1.X-ABLabel:_$!<Other>!$_
TEL;type=HOME;type=VOICE:(555) 010-0000
TEL;type=CELL;type=VOICE;type=pref:\u202a+1 (555) 010-4477\u202c
PHOTO;ENCODING=b;TYPE=JPEG:/9j/4AAQSkZJRgABAQ
 AAAQABAAD/2wBDAA==
END:VCARD
BEGIN:VCARD
VERSION:3.0
FN:No Number
END:VCARD
"""
ANDROID = """BEGIN:VCARD
VERSION:2.1
N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=E7=8E=8B;=E6=98=8E;;;
FN;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=E6=98=8E=20=E7=
=8E=8B
TEL;WORK:010-12345678
TEL;CELL:138 0013 8000
PHOTO;ENCODING=BASE64;JPEG:/9j/4AAQSkZJRg
 ABAQAAAQABAAD

EMAIL;HOME:ming@example.com
END:VCARD
"""
VERSION_4 = 'BEGIN:VCARD\nVERSION:4.0\nFN:José Núñez\nTEL;VALUE=uri;TYPE="voice,cell":tel:+1-555-010-4477;ext=1\nEMAIL:jose@example.com\nEND:VCARD\n'
GOOGLE = """First Name,Middle Name,Last Name,Nickname,Notes,E-mail 1 - Label,E-mail 1 - Value,Phone 1 - Label,Phone 1 - Value,Phone 2 - Label,Phone 2 - Value
José,,Núñez,,"two
lines",* Home,jose@example.com ::: JOSE@example.com,Work,555 010 0000,Mobile,+1 555-010-4477
"""
OLD_GOOGLE = "Name,Given Name,Family Name,E-mail 1 - Type,E-mail 1 - Value,Phone 1 - Type,Phone 1 - Value\n王明,明,王,*,ming@example.com,Mobile,138 0013 8000\n"
OUTLOOK = """"First Name","Last Name","Business Fax","Home Phone","Mobile Phone","E-mail Address","E-mail Display Name","E-mail 2 Address"
"José","Núñez","555 010 1111","555 010 0000","+1 555 010 4477","jose@example.com","J (jose@example.com)","/o=Exchange/cn=jose"
"""
CHINESE_OUTLOOK = "名,中间名,姓,单位,商务电话,移动电话,电子邮件地址,电子邮件 2 地址\n明,,王,,010-12345678,13800138000,ming@example.com,\n"
JOSE = [("José Núñez", "+15550104477"), ("José Núñez", "jose@example.com")]
MING = [("王明", "13800138000"), ("王明", "ming@example.com")]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "encoding", "expected"),
    [
        (IPHONE, "utf-8", JOSE),
        (VERSION_4, "utf-8-sig", JOSE),
        (ANDROID, "ascii", MING),
        (GOOGLE, "utf-8-sig", JOSE),
        (OLD_GOOGLE, "utf-16", MING),
        (OUTLOOK, "cp1252", JOSE),
        ("My contacts\n\n" + OUTLOOK.replace('","', '";"'), "utf-8", JOSE),
        (CHINESE_OUTLOOK, "gbk", MING),
    ],
    ids=["iphone", "vcard4", "android", "google", "old-google", "outlook", "spreadsheet", "chinese-outlook"],
)
def test_exports(text, encoding, expected, newline):
    imported = read_contacts(text.replace("\n", newline).encode(encoding))
    assert [(contact.name, contact.address) for contact in imported.contacts] == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Name,Phone\nMing,1.38001E+10\n", "spreadsheet has rounded the number of Ming"),
        (b"a,b\n1,2\n", "neither a vCard"),
        (b"Name,Phone\n", "nobody"),
        (IPHONE.encode()[:-12], "damaged"),
        (b"x" * 20_000_001, "limit of 20 MB"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_bad_file_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_contacts(data)


@given(
    st.sampled_from([IPHONE, ANDROID, GOOGLE, OUTLOOK]),
    st.integers(0, 300),
    st.integers(0, 20),
    st.binary(max_size=6),
)
def test_a_damaged_file_is_read_or_refused(text, at, length, noise):
    data = text.encode()
    try:
        imported = read_contacts(data[:at] + noise + data[at + length :])
    except InputError:
        return
    assert all(each.name.isprintable() and " " not in each.address for each in imported.contacts)


def test_importing_twice_adds_nothing(tmp_path):
    (tmp_path / "people.vcf").write_text(IPHONE + ANDROID)
    for _ in range(2):
        run = run_bimac("contacts", tmp_path / "people.vcf")
        assert run.stdout.splitlines() == ["\t".join(row) for row in JOSE + MING]
        assert "Imported 2; skipped 1" in run.stderr
    assert_refused(run_bimac("contacts", tmp_path / "gone.vcf"), "gone.vcf")


NAMES = [
    "John Smith",
    "Jon Lee",
    "Kathryn Ray",
    "Tom Baker",
    "Dana Fox",
    "Mum",
    "José Núñez",
    "王明",
    "张晓红",
    "曾伟",
    "Lei Li",
]
BOOK = [
    Contact(name, "Boss" if name == "Tom Baker" else "", "phone", str(index))
    for index, name in enumerate(NAMES)
]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("John", ["John Smith", "Jon Lee"]),
        ("john smyth", ["John Smith"]),
        ("Catherine", ["Kathryn Ray"]),
        ("Jose", ["José Núñez"]),
        ("Mr. Baker", ["Tom Baker"]),
        ("my boss", ["Tom Baker"]),
        ("Mom", ["Mum"]),
        ("妈妈", ["Mum"]),
        ("Tim", []),
        ("Dan", []),
        ("汪鸣", ["王明"]),
        ("Wang Ming", ["王明"]),
        ("小王", ["王明"]),
        ("小红", ["张晓红"]),
        ("張老師", ["张晓红"]),
        ("Zeng Wei", ["曾伟"]),
        ("李雷", ["Lei Li"]),
        ("王强", []),
        ("", []),
    ],
)
def test_names_match_by_sound(said, expected):
    assert [contact.name for contact in matches(said, BOOK)] == expected


def test_a_line_of_spaces_between_vcards_is_only_a_blank_line():
    card = "BEGIN:VCARD\r\nVERSION:3.0\r\nFN:{}\r\nTEL:5550104477\r\nEND:VCARD\r\n"
    text = card.format("Ana") + "\r\n   \r\n" + card.format("Sam") + " \t\n"
    assert [contact.name for contact in read_contacts(text.encode()).contacts] == ["Ana", "Sam"]
