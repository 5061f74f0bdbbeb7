"""Finds the owner's skills. A broken one is named, and costs only itself."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path

from bimac.errors import InputError
from bimac.skills import SKILLS
from bimac.skills.own.from_file import skill_from
from bimac.skills.signature import Choice
from bimac.skills.skill import Skill

log = logging.getLogger(__name__)

MAX_SKILLS = 100


@dataclass(frozen=True)
class OwnSkills:
    skills: tuple[Skill, ...] = ()
    problems: tuple[str, ...] = ()

    @cached_property
    def with_built_in(self) -> dict[str, Skill]:
        return SKILLS | {skill.name: skill for skill in self.skills}


class SkillFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read_from: object = None
        self._found = OwnSkills()

    def current(self) -> OwnSkills:
        """The same object until a file changes, so that a new skill needs no restart."""
        stamps = {}
        for file in sorted(self.folder.glob("[!.]*.[tT][oO][mM][lL]*")):
            with suppress(OSError):
                stamps[file] = (file.stat().st_ctime_ns, file.stat().st_size)
        if stamps != self._read_from:
            # An editor's backup is no skill, but the name that Notepad gives deserves a word.
            files = [file for file in stamps if file.suffix.lower() in (".toml", ".txt")]
            self._found = _gather(self._packages | {str(file): partial(_read, file) for file in files})
            self._read_from = stamps
            for problem in self._found.problems:
                log.error("%s", problem)
        return self._found

    @cached_property
    def _packages(self) -> dict[str, Callable[[], object]]:
        return {point.value: point.load for point in entry_points(group="bimac.skills")}


def _read(file: Path) -> Skill:
    if file.suffix.lower() != ".toml":
        raise InputError(f"rename it to {file.stem}")
    return skill_from(file)


def _gather(sources: dict[str, Callable[[], object]]) -> OwnSkills:
    skills: dict[str, Skill] = {}
    problems = []
    for source, load in sources.items():
        try:
            skill = _checked(load(), skills)
            skills[skill.name] = skill
        except Exception as error:  # A package can raise anything.
            problems.append(f"the skill {source} is left out: {error}")
    return OwnSkills(tuple(skills.values()), tuple(problems))


def _checked(skill: object, others: dict[str, Skill]) -> Skill:
    if not isinstance(skill, Skill) or not any(re.search(r"\w", text) for text in skill.examples):
        raise InputError("it must be a `Skill` with examples")
    if skill.name in SKILLS:  # An update may bring a built-in skill of the same name.
        skill = replace(skill, name=f"my_{skill.name}")
    if skill.name in others:
        raise InputError(f"there is already a skill named {skill.name}")
    if any(isinstance(argument, Choice) for argument in skill.arguments):
        raise InputError("a `Choice` needs training; use a `Number` whose parser finds the options")
    if len(others) == MAX_SKILLS:
        raise InputError(f"the limit is {MAX_SKILLS} skills")
    return skill
