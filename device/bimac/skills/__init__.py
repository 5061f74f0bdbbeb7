"""The built-in skills. Each file here that declares a `SKILL` is one."""

import importlib
import pkgutil

from bimac.skills.skill import Role, Skill


def _discover() -> dict[str, Skill]:
    modules = (
        importlib.import_module(found.name) for found in pkgutil.iter_modules(__path__, f"{__name__}.")
    )
    skills = [module.SKILL for module in modules if hasattr(module, "SKILL")]
    return {skill.name: skill for skill in sorted(skills, key=lambda each: (each.token is None, each.token))}


SKILLS = _discover()


def with_role(role: Role) -> Skill:
    return next(skill for skill in SKILLS.values() if skill.role is role)
