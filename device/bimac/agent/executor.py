"""Takes a plan's steps one at a time. Whoever drives it does the speaking and the confirming."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from PIL import Image

from bimac.agent import refusals
from bimac.agent.conversation import Conversation, OpenQuestion
from bimac.agent.deciding.filling import Call
from bimac.agent.deciding.planner import MAX_STEPS
from bimac.agent.doubts import ask_which
from bimac.agent.exchange import UNFINISHED, Exchange
from bimac.agent.home import Home
from bimac.agent.look_again import as_asked, asks_for_a_check, look_again
from bimac.agent.plan import Plan
from bimac.errors import SettingsError, StoreError
from bimac.language import Text
from bimac.models.engine import Engine
from bimac.models.scene import see
from bimac.skills import none, watch
from bimac.skills.body import Body, Deferred
from bimac.skills.context import Context
from bimac.skills.skill import Missing, Outcome, Proposal, Result, Step, sentence
from bimac.store.routines import MOST_STEPS

log = logging.getLogger(__name__)

AnyStep = TypeVar("AnyStep", bound=Step | None)

BLURRED = Text(
    "The photo is blurred, so I may be wrong. Hold still, and not too close.",
    "照片有点模糊，我可能看错了。请拿稳，别靠得太近。",
)
STILL_STANDS = Text("This doesn't undo what I did before.", "之前那次不会因此撤销。")
REPLACED = Text("That replaces the last one.", "刚才那个已被替换。")


class Executor:
    def __init__(self, engine: Engine, home: Home, body: Body, conversation: Conversation) -> None:
        self._engine, self._home, self._body, self._conversation = engine, home, body, conversation

    def act(self, exchange: Exchange) -> Result | Proposal:
        """Do the next step if it needs no tap, or else propose it."""
        plan = exchange.plan
        if plan.unchecked:
            return _guarded(exchange, lambda: self._check(plan))
        if not plan.is_rehearsed:
            plan.is_rehearsed = True
            if obstacle := _guarded(exchange, lambda: self._rehearse(exchange)):
                return obstacle
        step = _guarded(exchange, lambda: self._try(exchange, plan.position))
        if isinstance(step, Proposal) and not step.needs_tap:
            step = self.carry_out(exchange, step)
        elif isinstance(step, Proposal):
            exchange.awaits = True
        call, scene, notes = plan.bound(plan.position), exchange.scene, Text("", "")
        if (
            call.rests_on_photo
            and scene
            and scene.is_blurred
            and not scene.is_dark
            and not self._is_asking(exchange)
        ):
            notes += BLURRED
        if plan.corrects and not plan.corrects.made:
            notes += STILL_STANDS
        if isinstance(step, Proposal):
            return replace(step, read_back=step.read_back + notes)
        return replace(step, reply=step.reply + notes) if notes.en else step

    def carry_out(self, exchange: Exchange, confirmed: Proposal) -> Result:
        exchange.awaits = False
        return _guarded(exchange, confirmed.carry_out)

    def conclude(self, exchange: Exchange, result: Result) -> bool:
        """Put the step's reply into the exchange. Returns whether to act again."""
        plan = exchange.plan
        if not result.went_well:
            exchange.awaits = self._is_asking(exchange)
            account = Text("", "") if exchange.awaits else plan.account(result)
            exchange.conclude(replace(result, reply=result.reply + account))
            plan.unchecked = None
            return False
        exchange.conclude(self._replacing(plan, result))
        follower = plan.calls[plan.position + 1] if plan.position + 1 < len(plan.calls) else None
        is_checked_next = follower is not None and asks_for_a_check(follower)
        if plan.unchecked:
            plan.results += [plan.unchecked, *[result] * is_checked_next]
            plan.unchecked = None
        elif result.check and (result.check.is_owners or is_checked_next):
            plan.unchecked = result
        else:
            plan.results += [result] * (
                2 if follower and plan.calls[plan.position].skill is watch.SKILL else 1
            )
        if plan.is_finished:
            link = next((each.link for each in reversed(plan.results) if each.link), "")
            exchange.result = replace(result, outcome=plan.outcome, link=link)
        elif follower or not plan.unchecked:
            exchange.result = UNFINISHED  # A press may yet stop the rest.
        return not plan.is_finished

    def _is_asking(self, exchange: Exchange) -> bool:
        return self._conversation.question is not None and self._conversation.question.about is exchange

    def _replacing(self, plan: Plan, result: Result) -> Result:
        before, plan.corrects = plan.corrects, None
        with suppress(StoreError):
            if before and before.made:
                table, row = before.made
                self._home.store.owners_data[table].delete(row)
                return replace(result, reply=result.reply + REPLACED)
        return result

    def _rehearse(self, exchange: Exchange) -> Result | None:
        """What would stop a later step is said, or asked, before any step starts."""
        plan = exchange.plan
        if len(plan.calls) == 1:
            return None
        if len(plan.calls) > (MOST_STEPS + len(plan.unfolded) if plan.unfolded else MAX_STEPS):
            return refusals.too_many_steps(MOST_STEPS if plan.unfolded else MAX_STEPS)
        for index in range(plan.position, len(plan.calls)):
            call = plan.bound(index)
            if index and plan.calls[index - 1].skill.confirms and asks_for_a_check(call):
                continue  # It takes a photo of its own.
            step: Result | Proposal | None
            if call.skill.rehearses or call.doubts or call.skill is none.SKILL:
                step = self._try(exchange, index)
            else:
                step = refusals.unseeable(call, exchange.scene)
            if isinstance(step, Result):
                request = call.request.rstrip(".?!。？！")
                which = Text(f'About "{request}":', f"关于“{request}”：")
                return replace(step, reply=which + step.reply)
        return None

    def _try(self, exchange: Exchange, index: int) -> Result | Proposal:
        plan = exchange.plan
        call, source = plan.bound(index), plan.source_for(index)
        if source and plan.content_of(source[1], exchange.language) == "":
            return refusals.NOTHING_TO_PASS_ON
        step: Step
        if call.doubts:
            step = ask_which(call.doubts)
        elif refusal := refusals.unseeable(call, exchange.scene):
            return refusal
        elif call.skill is watch.SKILL and index + 1 < len(plan.calls):
            step = self._watch_then(exchange, index)
        else:
            step = call.skill.act(call.args, self._context(exchange, call, index))
        if isinstance(step, Missing):
            self._conversation.question, exchange.awaits = OpenQuestion(step, exchange, index), True
            return Result(Outcome.NOT_UNDERSTOOD, step.question)
        return step

    def _watch_then(self, exchange: Exchange, index: int) -> Step:
        """Nobody may be there when it happens, so the step is confirmed now, as it will be carried out."""
        call, later = exchange.plan.calls[index], exchange.plan.bound(index + 1)
        if index + 2 < len(exchange.plan.calls) or later.skill is watch.SKILL:
            return refusals.ONE_STEP_AFTER_A_WATCH
        if later.skill.confirms or later.skill.rehearses or later.doubts or later.skill is none.SKILL:
            if isinstance(proposal := self._try(exchange, index + 1), Result):
                return proposal
            read_back = proposal.read_back
        else:
            proposal = None
            read_back = Text(sentence(later.request), sentence(later.request, "。"))

        def then(photo: Image.Image) -> Result:
            result = proposal.carry_out() if proposal else self._act_on(photo, later, exchange)
            if result.went_well and result.check and result.check.is_owners:
                checked = look_again(result.check, self._engine.vision, self._body)
                return replace(checked, reply=result.reply + checked.reply)
            return result

        step = call.skill.act(call.args, self._context(exchange, call, index, then))
        return Proposal(step.read_back + read_back, step.carry_out) if isinstance(step, Proposal) else step

    def _act_on(self, photo: Image.Image, call: Call, asked: Exchange) -> Result:
        """A step that needs no tap is about what is in view when its time comes."""
        exchange = Exchange(asked.language, see(self._engine.vision, photo))
        if not call.handed_on:
            call = self._engine.decider.decide(call.request, exchange.sight, call.skill)
        step = call.skill.act(call.args, self._context(exchange, call, 0))
        return step if isinstance(step, Result) else refusals.NOT_CONFIRMED

    def _check(self, plan: Plan) -> Result:
        assert plan.unchecked and plan.unchecked.check
        check = plan.unchecked.check
        for asked in filter(asks_for_a_check, plan.calls[plan.position + 1 :][:1]):
            check = as_asked(check, asked.request, self._engine.lexicon)
        return look_again(check, self._engine.vision, self._body)

    def _context(self, exchange: Exchange, call: Call, index: int, then: Deferred | None = None) -> Context:
        return Context(
            request=call.request,
            language=exchange.language,
            seen=call.seen,
            scene=exchange.scene,
            lexicon=self._engine.lexicon,
            settings=self._home.settings.load(),
            store=self._home.store,
            body=self._body,
            handed_on=call.handed_on,
            then=then,
            last_reply=self._conversation.last_reply(exchange),
            steps_that_worked=exchange.plan.to_save(index) or self._conversation.steps_that_worked(exchange),
        )


def _guarded(exchange: Exchange, action: Callable[[], AnyStep]) -> AnyStep | Result:
    try:
        with exchange.timing("act"):
            return action()
    except (SettingsError, StoreError) as error:
        log.error("%s", error)
        return refusals.BAD_SETTINGS if isinstance(error, SettingsError) else refusals.BAD_STORE
