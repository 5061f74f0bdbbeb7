"""A plan as the history keeps it, so that one `bimac ask` can follow up on another."""

import time
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from bimac.agent.deciding.filling import Call
from bimac.agent.exchange import Exchange
from bimac.agent.plan import Plan
from bimac.language import Language, Text
from bimac.skills.skill import Outcome, Result, Skill
from bimac.store.records import Request


class StepRecord(Struct, frozen=True):
    skill: str
    args: dict[str, str | int]
    request: str
    seen: frozenset[str]
    given: frozenset[str]
    handed_on: frozenset[str]
    rests_on_photo: bool
    outcome: Outcome | None
    """None unless it went well."""
    made: tuple[str, int] | None


class PlanRecord(Struct, frozen=True):
    language: Language
    awaits: bool
    steps: list[StepRecord]


def plan_on_record(exchange: Exchange) -> str:
    plan, steps = exchange.plan, []
    for index in range(len(plan.calls)):
        call, result = plan.bound(index), plan.results[index] if index < plan.position else None
        ending = (result.outcome, result.made) if result else (None, None)
        is_final = not (source := plan.source_for(index)) or source[1] < plan.position
        call = call if is_final else plan.calls[index]
        steps.append(
            StepRecord(
                call.skill.name,
                {**call.args},
                call.request,
                call.seen,
                call.given,
                call.handed_on,
                call.rests_on_photo,
                *ending,
            )
        )
    return msgspec.json.encode(PlanRecord(exchange.language, exchange.awaits, steps)).decode()


def exchange_from(row: Request, skills: Mapping[str, Skill]) -> Exchange | None:
    """Without its photo. None if a skill of it is gone."""
    record = msgspec.json.decode(row.plan, type=PlanRecord) if row.plan else None
    if not record or any(step.skill not in skills for step in record.steps):
        return None
    calls = [
        Call(
            skills[step.skill],
            step.args,
            step.rests_on_photo,
            step.seen,
            step.request,
            given=step.given,
            handed_on=step.handed_on,
        )
        for step in record.steps
    ]
    results = [Result(step.outcome, Text("", ""), made=step.made) for step in record.steps if step.outcome]
    return Exchange(
        record.language,
        transcript=row.transcript,
        plan=Plan(calls, results, unfolded=set(range(len(calls)))),
        result=Result(Outcome(row.outcome), Text("", "")),
        replies=[row.reply] if row.reply else [],
        awaits=record.awaits,
        touched_at=time.monotonic() - abs(time.time() - row.at),
    )
