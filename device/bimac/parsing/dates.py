"""Dates and lengths of time, as they are spoken."""

from datetime import date

from bimac.language import NOTHING, Text

UNITS = ((3600, Text("hour", "小时")), (60, Text("minute", "分钟")), (1, Text("second", "秒")))


def day(timestamp: float) -> Text:
    then, today = date.fromtimestamp(timestamp), date.today()
    if (ago := (today - then).days) in (0, 1):
        return (Text("today", "今天"), Text("yesterday", "昨天"))[ago]
    year = NOTHING if then.year == today.year else Text(f", {then.year}", f"{then.year}年")
    return Text(f"on {then:%B} {then.day}{year.en}", f"{year.zh}{then.month}月{then.day}日")


def length(seconds: int) -> Text:
    words = NOTHING
    for size, unit in UNITS:
        count, seconds = divmod(seconds, size)
        if count:
            words += Text(f"{count} {unit.en}{'s' if count > 1 else ''}", f"{count}{unit.zh}")
    return words
