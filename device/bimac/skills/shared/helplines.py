"""Who to phone in an emergency. The voice says a number digit by digit after "call", so each has one."""

from bimac.language import Text
from bimac.skills.skill import Context

CANNOT_PHONE = Text("I can't phone anyone.", "我不能打电话。")
ONE_NUMBER = {"us": "911", "uk": "999"}
LIKELY_IN_ENGLISH = "In the US call 911, in the UK call 999, and in Europe call 112."
AMBULANCE = Text("For an ambulance call 120.", "急救请拨打120。")
FIRE = Text("For a fire call 119.", "火警请拨打119。")
POLICE = Text("For the police call 110.", "报警请拨打110。")
# All three are said, in case the model has mistaken the danger.
IN_CHINA = dict.fromkeys(("fire", "gas"), FIRE + AMBULANCE + POLICE) | {"crime": POLICE + AMBULANCE + FIRE}
ABROAD = "不在中国大陆，请拨打当地的紧急电话。"
CRISIS_LINES = {
    "us": Text("To talk to someone now, call 988.", "想马上找人说说话，请拨打988。"),
    "uk": Text("To talk to the Samaritans now, call 116 123.", "想马上找人说说话，请拨打116 123。"),
    "cn": Text("To talk to someone, call 12356.", "想找人说说话，请拨打12356心理援助热线。"),
}
LIKELY_CRISIS_LINES = Text(
    "To talk to someone now, in the US call 988, and in the UK call 116 123.", CRISIS_LINES["cn"].zh
)


def emergency_numbers(context: Context, danger: str = "") -> Text:
    """The region's, or with none set the likeliest for the language."""
    region = context.settings_file.usable().region
    if number := ONE_NUMBER.get(region):
        return Text(f"Call {number} now.", f"请马上拨打{number}。")
    in_china = IN_CHINA.get(danger, AMBULANCE + POLICE + FIRE)
    return in_china if region else Text(LIKELY_IN_ENGLISH, in_china.zh + ABROAD)


def crisis_line(context: Context) -> Text:
    return CRISIS_LINES.get(context.settings_file.usable().region, LIKELY_CRISIS_LINES)
