"""The one loop that takes steps. Whoever drives it does the speaking and the confirming."""

import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from bimac.agent import refusals
from bimac.agent.conversation import Conversation
from bimac.agent.events import Ask, Confirm, Event, Finished, Say
from bimac.agent.exchange import Exchange
from bimac.agent.look_again import LookAgain
from bimac.agent.proposing import Proposer
from bimac.errors import StoreError
from bimac.language import NOTHING, Text
from bimac.skills.shared.sending import news_of
from bimac.skills.skill import Missing, Proposal, Response, Role
from bimac.step import Outcome, Result, Status
from bimac.store.outbox import Outbox

BLURRED = Text(
    "The photo is blurred, so I may be wrong. Hold still, and not too close.",
    "照片有点模糊，我可能看错了。请拿稳，别靠得太近。",
)
IN_DOUBT = Result(Outcome.UNKNOWN, NOTHING)
TOOK_BACK = Text("I took the last one back.", "刚才那个已撤回。")
STILL_STANDS = Text("This doesn't undo what I did before.", "之前那次不会因此撤销。")
REPLACED = Text("That replaces the last one.", "刚才那个已被替换。")


@dataclass
class Runner:
    exchange: Exchange
    proposer: Proposer
    conversation: Conversation
    outbox: Outbox
    look_again: LookAgain
    how_to_confirm: Text

    def run(self) -> Generator[Event, None, None]:
        """Closing it stops the rest. However it ends, the history has what happened."""
        exchange = self.exchange
        try:
            yield from self._withdraw()
            with exchange.timing("act"):
                obstacle = None if exchange.settled else self.proposer.rehearse()
            if obstacle:
                yield from self._end(*obstacle)
            while not self._is_stopped() and (index := exchange.index_of(Status.WAITING)) is not None:
                yield from self._take(index)
            yield from self._tell_bad_news()
        finally:
            self.conversation.record(exchange)

    def _take(self, index: int) -> Iterator[Event]:
        exchange = self.exchange
        response, exchange.settled = exchange.settled or self._propose(index), None
        notes = self._notes(index)
        if isinstance(response, Proposal) and response.needs_tap and not exchange.steps[index].confirmed:
            self._change(index, status=Status.READ_BACK)
            yield (confirm := Confirm(exchange.say(response.read_back + notes + self.how_to_confirm)))
            self._change(index, confirmed="" if confirm.refusal else response.terms)
            is_redone = self.proposer.skill(index).rehearses  # The settings may have changed meanwhile.
            response, notes = confirm.refusal or (self._propose(index) if is_redone else response), NOTHING
        if isinstance(response, Missing):
            yield from self._end(index, response)
            return
        result = self._carry_out(index, response) if isinstance(response, Proposal) else response
        if result.outcome.went_well and self._take_back(index):
            notes += REPLACED
        result = replace(result, reply=result.reply + notes)
        if isinstance(response, Proposal) and result.outcome.went_well and self._is_checked(index, response):
            yield from self._check(index, response, result)
        else:
            yield from self._end(index, result)

    def _carry_out(self, index: int, proposal: Proposal) -> Result:
        """The one check before anything leaves the device or drives an output."""
        step, holds_next = self.exchange.steps[index], self.proposer.holds_next(index)
        if (proposal.needs_tap or step.confirmed) and step.confirmed != proposal.terms:
            return refusals.CHANGED
        # On record first, so that after a kill it is never passed off as not done, or done again.
        self._change(index, status=Status.RUNNING, result=IN_DOUBT, ran_at=time.time())
        if holds_next:
            self._change(index + 1, status=Status.HELD)
        self.conversation.save(self.exchange)
        with self.exchange.timing("act"):
            result = refusals.guarded(proposal.carry_out, if_it_breaks=Outcome.UNKNOWN)
        if holds_next and result.outcome is Outcome.FAILED:
            self._change(index + 1, status=Status.WAITING)
        return result

    def _check(self, index: int, proposal: Proposal, result: Result) -> Iterator[Event]:
        """A spoken check is the next step, and shares the verdict."""
        began, asked = time.monotonic(), self.proposer.is_checked_next(index)
        self._change(index, status=Status.ENDED, result=result)
        yield from self._tell(index, Say(self.exchange.say(result.reply)))
        with self.exchange.timing("act"):
            question = self.exchange.steps[index + 1] if asked else None
            verdict = refusals.guarded(lambda: self.look_again(proposal, question, began), Outcome.UNKNOWN)
        self._change(index, result=replace(result, outcome=verdict.outcome))
        made = None if asked else result.made
        yield from self._end(index + asked, replace(verdict, made=made), has_run=True)

    def _end(self, index: int, response: Result | Missing, has_run: bool = False) -> Iterator[Event]:
        exchange = self.exchange
        if isinstance(response, Missing):
            self._change(index, status=Status.ASKED, result=Result(Outcome.NOT_UNDERSTOOD, response.question))
            yield from self._tell(index, Ask(exchange.say(response.question)))
            return
        has_run = has_run or response.outcome.went_well or response.outcome is Outcome.UNKNOWN
        ran_at = (exchange.steps[index].ran_at or time.time()) if has_run else 0
        self._change(index, status=Status.ENDED, result=response, ran_at=ran_at)
        words = exchange.say(response.reply + (NOTHING if response.outcome.went_well else exchange.account()))
        goes_on = not self._is_stopped() and exchange.index_of(Status.WAITING) is not None
        is_urgent = self.proposer.skill(index).role is Role.ALARM
        yield from self._tell(index, Say(words, None if goes_on else exchange.outcome, is_urgent))

    def _tell(self, index: int, event: Say | Ask) -> Iterator[Event]:
        """The history is written while the reply starts to sound, and so adds nothing to the wait."""
        yield event
        self.conversation.save(self.exchange)
        yield Finished(self.exchange.steps[index])

    def _withdraw(self) -> Iterator[Event]:
        """What could yet reach someone is taken back at once, whether or not its replacement is confirmed."""
        for index in range(len(self.exchange.steps)):
            if (self._is_outward(index) or self.proposer.skill(index).undoes_first) and self._take_back(
                index
            ):
                yield from self._tell(index, Say(self.exchange.say(TOOK_BACK), must_be_heard=True))

    def _take_back(self, index: int) -> bool:
        step = self.exchange.steps[index]
        earlier = None if step.is_earlier else step.replaces
        if not earlier or earlier.undone_at or not (made := earlier.result and earlier.result.made):
            return False
        if self._is_outward(index) and step.ran_at:
            return False  # It would undo its own replacement.
        skill, context = self.proposer.skill(index), self.proposer.context(index)
        if is_undone := refusals.guarded(lambda: skill.take_back(made, context)) is True:
            self._change(index, replaces=replace(earlier, undone_at=time.time()))
        return is_undone

    def _tell_bad_news(self) -> Iterator[Event]:
        """A message that failed after its request had ended is owned up to after the next reply."""
        with suppress(StoreError):
            for message in self.outbox.untold():
                words = self.exchange.say(Text("About an earlier message.", "另外，") + news_of(message))
                yield from self._tell(-1, Say(words, self.exchange.outcome, must_be_heard=True))
                self.outbox.mark_told(message.key)

    def _notes(self, index: int) -> Text:
        step, scene, notes = self.exchange.steps[index], self.exchange.scene, NOTHING
        is_blurred = scene and scene.is_blurred and not scene.is_dark
        if is_blurred and self.proposer.skill(index).rests_on_photo(step):
            notes += BLURRED
        if step.replaces and not step.replaces.undone_at and self._is_outward(index):
            notes += STILL_STANDS
        return notes

    def _propose(self, index: int) -> Response:
        with self.exchange.timing("act"):
            return self.proposer.propose(index)

    def _is_checked(self, index: int, proposal: Proposal) -> bool:
        return bool(proposal.check and (proposal.check.is_owners or self.proposer.is_checked_next(index)))

    def _is_outward(self, index: int) -> bool:
        return self.proposer.skill(index).confirms or self.proposer.holds_next(index)

    def _is_stopped(self) -> bool:
        return any(
            step.result and not step.is_earlier and not step.outcome.went_well for step in self.exchange.steps
        )

    def _change(self, index: int, **changes: Any) -> None:
        self.exchange.steps[index] = replace(self.exchange.steps[index], **changes)
