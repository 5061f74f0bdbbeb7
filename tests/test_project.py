import re
import tomllib

from bimac.settings.keys import KEYS
from bimac.skills import SKILLS
from support import ROOT


def test_the_agent_and_the_models_name_no_skill():
    names = "|".join(SKILLS)
    mention = re.compile(rf"""["'](?:{names})["']|bimac\.skills(?:\.| import (?:\w+, )*)(?:{names})\b""")
    files = [*(ROOT / "device/bimac/agent").rglob("*.py"), *(ROOT / "device/bimac/models").rglob("*.py")]
    assert len(files) > 20 and [file.name for file in files if mention.search(file.read_text())] == []


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {
        ".".join(file.parent.relative_to(ROOT / top).parts).replace("adapter", "bimac_adapter")
        for top in ("device", "model_bundle")
        for file in (ROOT / top).rglob("__init__.py")
    }
    assert set(listed) == found


def test_the_skills_page_follows_the_declarations():
    rows = re.findall(
        r"^\| (\d+) \| `(\w+)` \| (.*?) ?\| (yes|no) \|", (ROOT / "docs/skills.md").read_text(), re.MULTILINE
    )
    assert [
        (int(token), name, re.findall(r"`(\w+)`", arguments), confirms)
        for token, name, arguments, confirms in rows
    ] == [
        (
            skill.token,
            skill.name,
            [argument.name for argument in skill.arguments],
            "yes" if skill.confirms else "no",
        )
        for skill in SKILLS.values()
        if skill.token is not None
    ]


def test_every_setting_is_documented():
    page = (ROOT / "docs/settings.md").read_text()
    assert [name for name in KEYS if f"`{name}`" not in page] == []
