import pytest
from hypothesis import given, settings, strategies as st

from bimac.daemon.debounce import Debouncer, Edge
from bimac.daemon.machine import CONFIRM_SECONDS, LONGEST_HOLD_SECONDS, TAP_SECONDS, Command, Machine, Phase

TAP, HOLD = 0.1, 2.0


def meaning(phase, pressed_at, held):
    """What a press leads to, in a phase that began at time 100."""
    machine = Machine()
    machine.progress(phase, 100)
    commands = machine.press(pressed_at) + machine.release(pressed_at + held)
    return " ".join(command.name for command in commands if "RECORD" not in command.name)


@pytest.mark.parametrize(
    ("phase", "pressed_at", "held", "expected"),
    [
        (Phase.READY, 101, TAP, "BEGIN DESCRIBE"),
        (Phase.READY, 101, HOLD, "BEGIN SUBMIT"),
        (Phase.READY, 101, 60, "BEGIN REFUSE"),
        *[(phase, 101, TAP, "CANCEL BEGIN CANCEL") for phase in (Phase.THINKING, Phase.DONE, Phase.ERROR)],
        *[(phase, 101, HOLD, "CANCEL BEGIN SUBMIT") for phase in (Phase.THINKING, Phase.DONE, Phase.ERROR)],
        (Phase.CONFIRM, 101, TAP, "CONFIRM"),
        (Phase.CONFIRM, 107.95, TAP, "CONFIRM"),
        (Phase.CONFIRM, 101, HOLD, "CANCEL BEGIN SUBMIT"),
        (Phase.CONFIRM, 101, 60, "CANCEL BEGIN REFUSE"),
        (Phase.CONFIRM, 99.95, TAP, "CANCEL BEGIN CANCEL"),
        (Phase.CONFIRM, 108.05, TAP, "CANCEL BEGIN CANCEL"),
    ],
)
def test_the_button_table(phase, pressed_at, held, expected):
    assert meaning(phase, pressed_at, held) == expected


def test_silence_ends_a_confirmation():
    machine = Machine()
    machine.progress(Phase.CONFIRM, 100)
    assert machine.tick(107.9) == []
    assert machine.tick(108) == [Command.EXPIRE]


steps = st.tuples(
    st.sampled_from(["press", "release", "tick", Phase.CONFIRM, Phase.DONE, Phase.READY]),
    st.sampled_from([0, 0.01, 0.2, 0.39, 0.41, 3, 7.9, 8.1, 40]),
)


@settings(max_examples=600)
@given(st.lists(steps, min_size=10, max_size=40))
def test_only_a_tap_after_the_cue_confirms_and_recording_always_ends(script):
    machine, now = Machine(), 0.0
    cue_at = pressed_at = None
    recording = False
    for step, delay in script:
        now += delay
        commands = []
        if isinstance(step, Phase):
            machine.progress(step, now)
            cue_at = cue_at if recording else now if step is Phase.CONFIRM else None
        else:
            commands = getattr(machine, step)(now)
        for command in commands:
            if command in (Command.RECORD, Command.STOP_RECORDING):
                assert recording != (command is Command.RECORD)
                recording = not recording
                pressed_at = now if recording else pressed_at
            if command is Command.CONFIRM:
                assert cue_at < pressed_at < cue_at + CONFIRM_SECONDS
                assert now < pressed_at + TAP_SECONDS
            if command in (Command.CONFIRM, Command.CANCEL, Command.EXPIRE):
                cue_at = None
        assert recording == (machine.phase is Phase.LISTENING)
        assert not recording or machine.deadline <= pressed_at + LONGEST_HOLD_SECONDS


bounces = st.lists(st.floats(0.0001, 0.01), max_size=8).filter(lambda gaps: len(gaps) % 2 == 0)


@given(bounces, bounces, bounces)
def test_a_bouncing_press_is_one_press(on_press, in_hold, on_release):
    debouncer, edges, now, down = Debouncer(), [], 0.0, False
    for gap in [1, *on_press, *([1, 0.005] if in_hold else []), *in_hold, 1, *on_release]:
        now, down = now + gap, not down
        edges += debouncer.feed(Edge(down, now))
    assert edges + debouncer.tick(now + 1) == [Edge(True, 1), Edge(False, now)]
