"""What has just been said and done, and the words that only make sense after it."""

from dataclasses import dataclass, replace

from bimac.agent import doubts
from bimac.agent.corrections import TAKES_BACK, corrected, with_values
from bimac.agent.deciding.filling import Call
from bimac.agent.exchange import Exchange
from bimac.agent.plan import Plan
from bimac.language import Text
from bimac.models.engine import Engine
from bimac.parsing.words import fold
from bimac.skills import SKILLS, correct, none, repeat, save_routine
from bimac.skills.context import Reply
from bimac.skills.skill import Missing, Outcome, Result
from bimac.store.routines import SavedStep

ANSWER_SECONDS, CORRECTION_SECONDS, MEMORY_SECONDS = 60, 120, 600
# These are about another request, and never take its place.
ABOUT_ANOTHER = (none.SKILL.name, correct.SKILL.name, repeat.SKILL.name, save_routine.SKILL.name)
DECLINED = replace(
    none.SKILL,
    act=lambda args, context: Result(Outcome.CANCELLED, Text("All right, I won't.", "好的，那就算了。")),
)


@dataclass(frozen=True)
class OpenQuestion:
    missing: Missing
    about: Exchange
    step: int


class Conversation:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.question: OpenQuestion | None = None
        """Only the very next request can answer it."""
        self._exchanges: list[Exchange] = []
        """The last with a task of its own, the last that had a reply, and the present one."""

    @property
    def is_empty(self) -> bool:
        return not self._exchanges

    def add(self, exchange: Exchange) -> None:
        kept = [self._last_task(exchange, MEMORY_SECONDS), self._last_spoken(exchange), exchange]
        self._exchanges = list({id(each): each for each in kept if each}.values())

    def last_reply(self, now: Exchange) -> Reply | None:
        last = self._last_spoken(now)
        return Reply(last.reply, last.secret) if last else None

    def steps_that_worked(self, now: Exchange) -> tuple[SavedStep, ...]:
        task = self._last_task(now, MEMORY_SECONDS)
        return task.plan.to_save() if task and task.plan.is_finished else ()

    def follow_up(self, exchange: Exchange) -> None:
        """Turn an answer, a correction or "say that again" into the request that it is about."""
        question, self.question = self.question, None
        if len(exchange.plan.calls) > 1:
            return
        if question and question.about.age < ANSWER_SECONDS and self._answer(exchange, question):
            return
        skill, last = exchange.call.skill, self._last_spoken(exchange)
        if skill is repeat.SKILL and last:
            exchange.language = last.language
            if last.awaits:  # Hearing a read-back again is no use without the chance to confirm it.
                _resume(exchange, last, last.plan.resumed())
        elif task := self._last_task(exchange, CORRECTION_SECONDS):
            restates = task.awaits and skill is task.plan.calls[task.plan.position].skill
            if skill is correct.SKILL or (restates and TAKES_BACK.match(fold(exchange.transcript))):
                self._correct(exchange, task)

    def _answer(self, exchange: Exchange, question: OpenQuestion) -> bool:
        """False if these words are a request of their own."""
        earlier, new, argument = question.about, exchange.call, question.missing.argument
        plan = earlier.plan.resumed()
        call = plan.calls[question.step]
        value = question.missing.read_answer(exchange.transcript, new.skill.name)
        if doubts.NO.fullmatch(doubts.plain(exchange.transcript)):
            exchange.plan = Plan([Call(DECLINED, {})])
            return True
        if value is None:
            return False
        if argument == doubts.WHICH_SKILL:
            call = self._engine.decider.decide(call.request, earlier.sight, SKILLS[str(value)])
        elif new.skill is call.skill and any(
            said for name, said in new.args.items() if name != argument and name not in new.seen
        ):
            return False
        else:
            call = with_values(call, {argument: value})
        plan.calls[question.step] = call
        _resume(exchange, earlier, plan)
        return True

    def _correct(self, exchange: Exchange, task: Exchange) -> None:
        """Of the steps that wait, the first that it fits; of steps that are over, the last."""
        plan = task.plan.resumed()
        steps = range(len(plan.calls))
        for index in reversed(steps) if plan.is_finished else steps[plan.position :]:
            call = plan.bound(index) if plan.is_finished else plan.calls[index]
            if not call.args or call.skill.name not in self._engine.decider.skills:
                continue
            changed = corrected(
                call, self._engine.decider.decide(exchange.transcript, task.sight, call.skill)
            )
            if changed and plan.is_finished:
                before = plan.results[index]
                stands = before.made or (call.skill.confirms and before.outcome is not Outcome.HANDED_OFF)
                return _resume(exchange, task, Plan([changed], corrects=before if stands else None))
            if changed:
                plan.calls[index] = changed
                if task.outcome is Outcome.UNKNOWN:
                    plan.corrects = task.result
                return _resume(exchange, task, plan)
        return None

    def _last_spoken(self, now: Exchange) -> Exchange | None:
        return next((each for each in self._before(now, MEMORY_SECONDS) if each.replies), None)

    def _last_task(self, now: Exchange, seconds: float) -> Exchange | None:
        return next(
            (each for each in self._before(now, seconds) if each.call.skill.name not in ABOUT_ANOTHER), None
        )

    def _before(self, now: Exchange, seconds: float) -> list[Exchange]:
        return [each for each in reversed(self._exchanges) if each is not now and each.age < seconds]


def _resume(exchange: Exchange, earlier: Exchange, plan: Plan) -> None:
    """With the earlier photo, since the camera may by now face the floor."""
    exchange.plan, exchange.scene, exchange.language = plan, earlier.scene, earlier.language
    exchange.transcript = f"{earlier.transcript} … {exchange.transcript}"
