"""Why a step was not taken."""

from bimac.agent.deciding.filling import Call
from bimac.language import Text
from bimac.models.scene import SeenPhoto
from bimac.skills.skill import Outcome, Result


def _failed(english: str, chinese: str) -> Result:
    return Result(Outcome.FAILED, Text(english, chinese))


NO_PHOTO = _failed("I need a photo for that, and I have none.", "这需要一张照片，但我没有拿到照片。")
TOO_DARK = _failed(
    "It's too dark for me to see. Try with more light.", "太暗了，我看不清。请在亮一点的地方再试。"
)
BAD_SETTINGS = _failed(
    "My settings have an error, so I didn't do it. The log names it.",
    "设置文件有误，所以我没有做。详情请看日志。",
)
BAD_STORE = _failed(
    "I can't use my storage, so I didn't do it. It may be full.", "存储出了问题，可能已满，所以我没有做。"
)
NOTHING_TO_PASS_ON = _failed("That gave me nothing to pass on.", "上一步没有可以转发的结果。")
ONE_STEP_AFTER_A_WATCH = _failed("A watch can set off only one step.", "盯到之后我只能做一件事。")
NOT_CONFIRMED = Result(
    Outcome.CANCELLED, Text("That was not confirmed, so I didn't do it.", "没有确认，所以我没有做。")
)


def too_many_steps(most: int) -> Result:
    return _failed(f"I can take {most} steps at most.", f"我一次最多只能做{most}步。")


def unseeable(call: Call, scene: SeenPhoto | None) -> Result | None:
    if call.rests_on_photo and (not scene or scene.is_dark):
        return TOO_DARK if scene else NO_PHOTO
    return None
