"""What only this owner's device can know of a request: the names of their people, outputs and routines."""

import re
from contextlib import suppress
from dataclasses import replace

from bimac.agent.corrections import with_values
from bimac.agent.deciding.filling import Call
from bimac.agent.home import Home
from bimac.agent.plan import Plan
from bimac.errors import StoreError
from bimac.models.engine import Engine
from bimac.models.vision import Sight
from bimac.parsing.words import fold
from bimac.settings.schema import Settings
from bimac.skills import home_control, none, run_routine, set_output
from bimac.skills.shared.routines import bare, find_routine, named
from bimac.skills.shared.switching import is_called, outputs_in
from bimac.store.database import Row, Table
from bimac.store.routines import MOST_STEPS, Routine, SavedStep

UNASKED_PARAPHRASE = 0.8  # cosine; words that do not ask for a routine must be very near its name
NEGATION = re.compile(r"n't\b|\b(?:not?|never|stop|cancel|delete)\b|[不别没删]|取消")


class OwnersNames:
    def __init__(self, engine: Engine, home: Home) -> None:
        self._engine, self._home = engine, home

    def spoken(self, settings: Settings) -> tuple[str, ...]:
        """Of contacts, skills, outputs and routines, for hearing to lean toward."""
        names = [routine.name for routine in self._rows(self._home.store.routines)]
        names += [skill.name for skill in self._home.skills.current().skills]
        for name, output in settings.outputs.items():
            names += [name, *output.names]
        for contact in self._rows(self._home.store.contacts):
            names += [*contact.name.split(), *contact.nickname.split(",")]
        return tuple(filter(None, dict.fromkeys(name.replace("_", " ").strip() for name in names)))

    def applied(self, call: Call, sight: Sight | None) -> Call:
        if routine := self.routine_called(call.request, call):
            return Call(run_routine.SKILL, {"name": routine.name}, request=call.request)
        return self._as_output(call, sight)

    def routine_called(self, request: str, call: Call | None = None) -> Routine | None:
        """A routine's name alone runs it, and so do words much like it that fit no skill."""
        routines = self._rows(self._home.store.routines)
        if routines and call and call.skill is none.SKILL and not NEGATION.search(fold(request)):
            embed = self._engine.lexicon.embed
            near = [
                each
                for each in routines
                if embed(bare(each.name)) @ embed(bare(request)) >= UNASKED_PARAPHRASE
            ]
            if len(near) == 1:
                return named(request, routines) or near[0]
        return named(request, routines)

    def unfold(self, plan: Plan, sight: Sight | None) -> None:
        """Follow each step that runs a routine with its steps. One that runs itself ends up too long."""
        index = plan.position
        while index < len(plan.calls) <= MOST_STEPS * 2:
            call = plan.calls[index]
            if call.skill is run_routine.SKILL and index not in plan.unfolded:
                if not (
                    routine := find_routine(
                        str(call.args["name"]), self._rows(self._home.store.routines), self._engine.lexicon
                    )
                ):
                    return
                steps = [each for step in routine.saved_steps for each in self._decided(step, sight)]
                plan.calls[index + 1 : index + 1] = steps
                plan.unfolded.add(index)
            index += 1

    def _decided(self, step: SavedStep, sight: Sight | None) -> list[Call]:
        if not step.skill:
            # A name alone runs nothing here, or "lights off" could not be a step of the routine so named.
            return [
                self.applied(call, sight) if call.skill is run_routine.SKILL else self._as_output(call, sight)
                for call in self._engine.planner.plan(step.request, sight)
            ]
        decider = self._engine.decider
        call = decider.decide(step.request, sight, decider.skills.get(step.skill, none.SKILL))
        return [with_values(call, {name: value for name, value in step.given.items() if name in call.args})]

    def _as_output(self, call: Call, sight: Sight | None) -> Call:
        if call.skill is not home_control.SKILL:
            return call
        settings = self._home.usable_settings()
        if not (names := outputs_in(call.request, settings.outputs)):
            return call
        output = self._engine.decider.decide(call.request, sight, set_output.SKILL)
        is_ours = any(is_called(str(output.args["output"]), name, settings.outputs[name]) for name in names)
        return (
            replace(output, confidence=call.confidence)
            if is_ours or not settings.home_assistant.url
            else call
        )

    def _rows(self, table: Table[Row]) -> list[Row]:
        """`bimac decide` must leave no database behind."""
        with suppress(StoreError):
            if table.database.file.exists():
                return table.where()
        return []
