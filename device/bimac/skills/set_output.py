import time
from dataclasses import dataclass, replace

from bimac.errors import HardwareError, SettingsError
from bimac.language import Text
from bimac.parsing.durations import durations, length
from bimac.parsing.numbers import angles
from bimac.parsing.words import Words, fold
from bimac.settings.outputs import SERVO_STEP, Output
from bimac.skills.shared.asking import ask_for_value
from bimac.skills.shared.switching import is_called, outputs_in, state_in
from bimac.skills.signature import Choice, Number, Said
from bimac.skills.skill import (
    Args,
    Check,
    Context,
    Missing,
    Outcome,
    Proposal,
    Response,
    Result,
    Skill,
    Understand,
    failed,
)
from bimac.step import Step

STATES = {"on": Text("on", "打开"), "off": Text("off", "关闭")}
SERVO_STATES = {"on": Text("open", "打开"), "off": Text("closed", "关闭")}
LONGEST_ANSWER = 4  # words

ONE_AT_A_TIME = Text("Ask for each output in a step of its own.", "每个输出请分开说。")
ONLY_NOW = Text("I can switch an output now, but not at a later time.", "我只能马上控制输出，不能预约。")
DAEMON_HOLDS_THEM = Text(
    "The daemon holds the outputs, so use the button.", "输出由后台服务控制，请用按钮操作。"
)
NO_DAEMON = Text("It goes back to its safe state when this command ends.", "这条命令结束时它会回到安全状态。")


@dataclass(frozen=True)
class Move:
    name: str
    called: str
    """As the owner said it."""
    output: Output
    state: str
    angle: int | None
    seconds: int
    """0 unless a time was asked for."""

    @property
    def level(self) -> int:
        return (
            self.output.level(self.state)
            if self.angle is None
            else SERVO_STEP * round(self.angle / SERVO_STEP)
        )

    @property
    def lasts(self) -> int:
        return self.output.seconds_at(self.level, self.seconds)

    def in_words(self) -> Text:
        if self.angle is None:
            position = (SERVO_STATES if self.output.kind == "servo" else STATES)[self.state]
        else:
            position = Text(f"at {self.level} degrees", f"转到{self.level}度")
        span = length(self.lasts)
        if self.lasts:
            position += (
                Text(f"for {span.en}", span.zh)
                if self.seconds
                else Text(f"for up to {span.en}", f"，最多{span.zh}")
            )
        return Text(f"the {self.called} {position.en}.", f"把{self.called}{position.zh}。")

    def past_limit(self) -> Text | None:
        called, output = self.called, self.output
        least, most = sorted((output.off_angle, output.on_angle))
        if self.angle is not None and output.kind != "servo":
            return Text(f"The {called} is only ever on or off.", f"{called}只能开或关。")
        if self.angle is not None and not least <= self.angle <= most:
            return Text(
                f"The {called} turns from {least} to {most} degrees only.",
                f"{called}只能在{least}到{most}度之间转动。",
            )
        if self.seconds and self.level == output.safe_level:
            return Text(
                f"The {called} rests in that state, so I can't time it.",
                f"{called}平时就是这个状态，所以不能定时。",
            )
        if self.seconds > output.max_seconds > 0:
            limit = length(output.max_seconds)
            return Text(f"The limit for the {called} is {limit.en}.", f"{called}最长只能{limit.zh}。")
        return None


def read_state(transcript: str, routed: str) -> str | None:
    return state_in(transcript) if len(Words.of(transcript)) <= LONGEST_ANSWER else None


def claim(context: Context, understand: Understand) -> Step | None:
    """The model knows no owner's wiring, so it takes a command to an output for one to the home."""
    step, settings = context.step, context.settings_file.usable()
    if (
        step.skill != "home_control"
        or step.detail("effect") == "question"
        or not (names := outputs_in(step.words, settings.outputs))
    ):
        return None
    (ours,) = understand(Step(SKILL.name, words=step.words))
    is_ours = any(is_called(str(ours.values["output"]), name, settings.outputs[name]) for name in names)
    return replace(ours, confidence=step.confidence) if is_ours or not settings.home_assistant.url else None


def act(args: Args, context: Context) -> Response:
    said, outputs, request = str(args["output"]), context.settings_file.usable().outputs, context.request
    # A corrected output is not in the first words, and takes their place.
    if len(names := outputs_in(request if said in request else said, outputs)) != 1:
        unknown = Text(f"I have no output called {said}.", f"我没有叫{said}的输出。")
        return Result(Outcome.FAILED, ONE_AT_A_TIME if names else unknown)
    output = outputs[name := names[0]]
    called, around = (
        said if is_called(said, name, output) else name,
        request.replace(said, " ") if said else request,
    )
    if context.unread("seconds"):
        return ask_for_value(Text("For how long?", "要多久？"), "seconds", durations, context)
    angle = None if args["angle"] == "" else int(args["angle"])
    if angle is None and not args["state"]:
        return Missing(Text(f"The {called}: on or off?", f"{called}要开还是关？"), "state", read_state)
    move = Move(name, called, output, str(args["state"]), angle, int(args["seconds"] or 0))
    is_later = context.detail("timing") == "later"
    if refusal := ONLY_NOW if is_later else move.past_limit() or _unreachable(move, context):
        return Result(Outcome.FAILED, refusal)
    terms = f"{name} {output.pin} {move.level} {move.seconds}"
    if move.seconds and (spent := _seconds_spent(context.step.replaces, move)):
        if spent >= move.seconds:
            span = length(spent)
            return failed(f"The {called} has already run for {span.en}.", f"{called}已经运行了{span.zh}。")
        move = replace(move, seconds=move.seconds - spent)
    # Only words that plainly give this output, this state and this time may do without the tap.
    is_plain = (
        called == said
        and said in request
        and (angle is not None or state_in(around) == move.state)
        and sum(int(found.value) for found in durations(fold(around))) == move.seconds
    )
    read_back = Text("Set", "") + move.in_words()
    needs_tap = not (output.allowed and is_plain)
    return Proposal(read_back, lambda: _drive(move, context), needs_tap, _check(move, context), terms)


def _seconds_spent(earlier: Step | None, move: Move) -> int:
    """A corrected time counts what has already run, or "no, five" would add five seconds more."""
    if not (earlier and earlier.result and earlier.result.made == (move.name, move.level)):
        return 0
    ran = round((earlier.undone_at or time.time()) - earlier.ran_at) + _seconds_spent(earlier.replaces, move)
    return max(0, min(ran, int(earlier.values["seconds"] or 0)))


def _unreachable(move: Move, context: Context) -> Text | None:
    if not context.in_daemon and context.store.is_running("daemon"):
        return DAEMON_HOLDS_THEM
    try:
        problems = context.outputs.follow(context.settings)
    except SettingsError:
        if move.level == move.output.safe_level:
            return None  # Stopping always works.
        raise
    trouble = Text(
        f"I can't drive the {move.called}. The log says why.", f"我无法控制{move.called}，原因请看日志。"
    )
    return trouble if move.name in problems else None


def _drive(move: Move, context: Context) -> Result:
    try:
        context.outputs.drive(move.name, move.level, move.seconds)
    except HardwareError:
        return failed(f"I couldn't drive the {move.called}.", f"我没能控制{move.called}。")
    reply = Text("I set", "已") + move.in_words()
    if not context.in_daemon and not move.seconds and move.level != move.output.safe_level:
        reply += NO_DAEMON
    return Result(Outcome.DONE, reply, made=(move.name, move.level))


def _check(move: Move, context: Context) -> Check:
    output, thing = move.output, context.lexicon.translate(move.name, "en").replace("_", " ")
    return Check(
        question=output.check or f"Is the {thing} {'open' if output.kind == 'servo' else 'on'}?",
        expected=move.level != output.level("off"),
        is_owners=bool(output.check),
        is_repeatable=output.is_repeatable and not move.seconds,
        lasts=move.lasts,
    )


SKILL = Skill(
    name="set_output",
    token=22,
    purpose=Text("switch an output", "控制输出"),
    arguments=(
        Said("output"),
        Choice("state", ("on", "off", "")),
        Number("seconds", durations),
        Number("angle", angles),
    ),
    details=(Choice("timing", ("", "later")),),
    examples=("Open the feeder for three seconds", "把水泵打开十秒"),
    confirms=True,
    ignores_photo=True,
    rehearses=True,
    act=act,
    claim=claim,
    take_back=lambda made, context: context.outputs.make_safe(made[0]),
)
