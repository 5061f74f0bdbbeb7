"""Why a step was not taken."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from bimac.errors import SettingsError, StoreError
from bimac.language import Text
from bimac.skills.skill import failed
from bimac.step import Outcome, Result

log = logging.getLogger(__name__)

T = TypeVar("T")

NO_PHOTO = failed("I need a photo for that, and I have none.", "这需要一张照片，但我没有拿到照片。")
TOO_DARK = failed(
    "It's too dark for me to see. Try with more light.", "太暗了，我看不清。请在亮一点的地方再试。"
)
BAD_SETTINGS = failed(
    "My settings have an error, so I didn't do it. The log names it.",
    "设置文件有误，所以我没有做。详情请看日志。",
)
BAD_STORE = failed(
    "I can't use my storage, so I didn't do it. It may be full.", "存储出了问题，可能已满，所以我没有做。"
)
FAULT = failed("Something went wrong. The log has the details.", "出错了，详情请看日志。")
NOTHING_TO_PASS_ON = failed("That gave me nothing to pass on.", "上一步没有可以转发的结果。")
ONE_STEP_AFTER_A_WATCH = failed("A watch can set off only one step.", "盯到之后我只能做一件事。")
CHANGED = failed(
    "Something has changed since you confirmed it, so I didn't do it.", "确认之后情况有了变化，所以我没有做。"
)
NOT_CONFIRMED = Result(
    Outcome.CANCELLED, Text("That was not confirmed, so I didn't do it.", "没有确认，所以我没有做。")
)
DECLINED = Result(Outcome.CANCELLED, Text("All right, I won't.", "好的，那就算了。"))


def too_many_steps(most: int) -> Result:
    return failed(f"I can take {most} steps at most.", f"我一次最多只能做{most}步。")


def guarded(work: Callable[[], T], if_it_breaks: Outcome = Outcome.FAILED) -> T | Result:
    """A fault in a skill ends its step, and never the device."""
    try:
        return work()
    except (SettingsError, StoreError) as error:
        log.error("%s", error)
        return BAD_SETTINGS if isinstance(error, SettingsError) else BAD_STORE
    except Exception:
        log.exception("a step failed")
        return replace(FAULT, outcome=if_it_breaks)
