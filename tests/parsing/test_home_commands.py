import pytest
from hypothesis import given, strategies as st

from bimac.parsing.home_commands import for_each_device, plain_question, with_digits


@pytest.mark.parametrize(
    ("said", "sent"),
    [
        ("把床头灯的亮度调到百分之五十", "把床头灯的亮度调到50%"),
        ("把檯燈調到百分之百", "把檯燈調到100%"),
        ("窗帘开到一半", "窗帘开到50%"),
        ("空调调到二十六点五度", "空调调到26.5度"),
        ("把二楼的灯亮度调到30%", "把二楼的灯亮度调到30%"),
        ("调高两三度", "调高两三度"),
    ],
)
def test_a_setting_goes_in_digits(said, sent):
    assert with_digits(said) == sent


@pytest.mark.parametrize(
    ("said", "sent"),
    [
        (
            "Turn off the bed light and the ceiling lights",
            "Turn off the bed light|Turn off the ceiling lights",
        ),
        (
            "Please turn the TV, the fan and the lamp off.",
            "Please turn the TV off.|Please turn the fan off.|Please turn the lamp off.",
        ),
        ("Dim the kitchen and hall lights to 20%", "Dim the kitchen lights to 20%|Dim hall lights to 20%"),
        ("Turn on the kettle and the lights", "Turn on the kettle|Turn on the lights"),
        ("把客厅灯和风扇都关了", "把客厅灯关了|把风扇关了"),
        ("打开客厅和卧室的灯", "打开客厅的灯|打开卧室的灯"),
        ("關閉風扇和臥室的燈。", "關閉風扇。|關閉臥室的燈。"),
        ("Turn off the lamp", ""),
        ("Turn off the lamp and lock the door", ""),
        ("Turn the lamp on and the fan off", ""),
        ("Turn on the lamp and not the fan", ""),
        ("Turn off everything except the fan and the lamp", ""),
        ("Set the lamp to red and the fan to high", ""),
        ("关掉台灯，别关风扇和空调", ""),
        ("把台灯打开和风扇关掉", ""),
        ("Turn off a, b, c, d, e and f", ""),
    ],
)
def test_a_list_of_devices_becomes_a_command_for_each(said, sent):
    assert "|".join(for_each_device(said).values()) == sent


@pytest.mark.parametrize(
    ("said", "sent"),
    [
        ("Did I lock the back door?", "is the back door locked"),
        ("Have I left the fan on", "is the fan on"),
        ("Did I turn off the heater?", "is the heater off"),
        ("Can you tell me if the lights are on?", "are the lights on"),
        ("Is the TV still on?", "Is the TV on"),
        ("风扇还开着吗？", "风扇开着吗"),
        ("Is the gate open?", "Is the gate open?"),
    ],
)
def test_a_question_is_put_plainly(said, sent):
    assert plain_question(said) == sent


WORDS = [
    "turn ",
    "off ",
    "on ",
    "the ",
    "lamp ",
    "and ",
    ", ",
    "把",
    "和",
    "关",
    "灯",
    "百分之",
    "十",
    "度",
    "都",
]


@given(st.lists(st.sampled_from(WORDS), max_size=30).map("".join))
def test_a_devices_command_holds_no_word_that_was_not_said(said):
    assert all(set(command) <= set(said) for command in for_each_device(said).values())
    assert with_digits(with_digits(said)) == with_digits(said)
