"""The HTML report of `bimac eval`: one file, with its photos inside."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader

from bimac.media.photo import as_jpeg, read_photo
from bimac.skills.skill import Args
from bimac_bundle.evaluation.cases import Case, Check

THUMBNAIL = (240, 240)


@dataclass(frozen=True)
class Verdict:
    case: Case
    skill: str
    args: Args
    transcript: str
    steps: list[str]

    @property
    def routed(self) -> bool:
        return self.steps == (self.case.steps or [self.case.skill])

    @property
    def failed_checks(self) -> list[Check]:
        return [check for check in self.case.checks if not check.holds(self.args, self.case.text)]

    @property
    def right(self) -> bool:
        return self.routed and not self.failed_checks


def figures(verdicts: Sequence[Verdict]) -> dict[str, dict[str, tuple[int, int, int]]]:
    """By skill, with "all" first, and then by language: cases, right routes and right calls."""
    table: dict[str, dict[str, tuple[int, int, int]]] = {}
    for skill in ["all", *sorted({each.case.skill for each in verdicts})]:
        for language in sorted({each.case.language for each in verdicts}):
            group = [v for v in verdicts if v.case.language == language and skill in ("all", v.case.skill)]
            counts = len(group), sum(each.routed for each in group), sum(each.right for each in group)
            table.setdefault(skill, {})[language] = counts
    return table


def render(verdicts: Sequence[Verdict]) -> str:
    templates = Environment(loader=PackageLoader("bimac_bundle.evaluation"), autoescape=True)
    return templates.get_template("report.html").render(
        figures=figures(verdicts),
        skills=sorted({name for each in verdicts for name in (each.case.skill, each.skill)}),
        confusion=Counter((each.case.skill, each.skill) for each in verdicts),
        misses=[each for each in verdicts if not each.right],
        thumbnail=_thumbnail,
    )


def _thumbnail(file: str) -> str:
    photo = read_photo(Path(file))
    photo.thumbnail(THUMBNAIL)
    return f"data:image/jpeg;base64,{base64.b64encode(as_jpeg(photo)).decode()}"
