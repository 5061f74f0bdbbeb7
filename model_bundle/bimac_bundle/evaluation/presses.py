"""What the benchmark says and shows: two requests for each of the paper's ten skills, and for `answer`."""

import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw

from bimac.errors import InputError
from bimac.language import Language, Text

FEWEST_PHOTOS = 20
PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".heic"}

REQUESTS: dict[str, tuple[Text, Text]] = {
    "send_text_message": (
        Text("Send a text to Anna saying the bus is late.", "给妈妈发短信说我快到了"),
        Text("Text a description of this to my brother.", "把看到的东西发短信告诉哥哥"),
    ),
    "send_email": (
        Text("Send an email to Peter about what you see.", "把这个用邮件发给小李看看"),
        Text("Email Susan that the meeting has moved.", "发邮件告诉老张会议改期了"),
    ),
    "google_search": (
        Text("Search the web for where this comes from.", "上网查一下它是哪里产的"),
        Text("Look up how deep the Pacific Ocean is.", "搜索一下太平洋有多深"),
    ),
    "amazon_purchase": (
        Text("Get me a small desk lamp from Amazon.", "在亚马逊上买一盏小台灯"),
        Text("Find one just like this for me on Amazon.", "在亚马逊上帮我买个同款"),
    ),
    "smart_recycle": (
        Text("Where can I get rid of a used car battery?", "旧电池应该扔到哪里去"),
        Text("Tell me which recycling bin this belongs in.", "这个该扔进哪个垃圾桶"),
    ),
    "lost_and_found": (
        Text("Somebody left this here, so log it as found.", "有人落下了这个，登记一下"),
        Text("I have lost my umbrella, please report it.", "我的雨伞丢了，帮我登记"),
    ),
    "interior_design": (
        Text("How could I make this room feel warmer?", "这个房间怎么改成北欧风"),
        Text("Give me some ideas for decorating my kitchen.", "给我一些装饰厨房的点子"),
    ),
    "instacart_shopping": (
        Text("Add four lemons to my grocery order.", "从超市帮我买两盒牛奶"),
        Text("Order three of these from the grocery store.", "从生鲜超市买三个这个"),
    ),
    "doordash_order": (
        Text("Have a pizza delivered to eight Mill Lane.", "点一份披萨送到幸福路八号"),
        Text("Order this dish for delivery to my office.", "点一份这个外卖送到公司"),
    ),
    "animal_care": (
        Text("What kind of food can a rabbit safely eat?", "仓鼠每天需要多少运动"),
        Text("How much exercise does this animal need?", "这只小动物该喂什么吃的"),
    ),
    "answer": (
        Text("Tell me the colour of the thing in the middle.", "中间那个东西是什么颜色"),
        Text("How many things can you see in front of you?", "你面前一共有几样东西"),
    ),
}

LABEL = """Oat and honey bars
Ingredients: oats, honey, sunflower oil, hazelnuts,
whey powder, salt. May contain sesame.
Energy per bar: 182 kcal
Net weight: 240 g
Store in a cool, dry place.
Best before: 14 March 2031"""
LABEL_QUESTIONS = (
    "Are there any nuts in this one?",
    "When does this packet expire?",
    "What are the ingredients here?",
)


@dataclass(frozen=True)
class Press:
    skill: str
    text: str
    language: Language
    photo: Path


def presses(photos: Path, voices: list[Language]) -> list[Press]:
    """Half are Chinese, given a natural voice: Whisper cannot follow the stand-in."""
    files = sorted(file for file in photos.rglob("*") if file.suffix.lower() in PHOTO_SUFFIXES)
    if len(files) < FEWEST_PHOTOS:
        raise InputError(f"{photos} holds {len(files)} photos; the benchmark needs {FEWEST_PHOTOS}")
    requests = [(skill, pair[turn]) for turn in (0, 1) for skill, pair in REQUESTS.items()]
    chosen = []
    for index, (skill, text) in enumerate(requests):
        language = voices[index % len(voices)]
        chosen.append(Press(skill, text[language], language, files[index * len(files) // len(requests)]))
    return chosen


def draw_pictures(folder: Path) -> Path:
    """The encoder takes as long over shapes as over a photo; only the caption's length differs."""
    rng = random.Random(0)
    for number in range(2 * len(REQUESTS)):
        picture = Image.new("RGB", (1024, 768), "white")
        for _ in range(rng.randint(1, 4)):
            centre, colour = (rng.randrange(1024), rng.randrange(768), 150), f"#{rng.randrange(1 << 24):06x}"
            ImageDraw.Draw(picture).regular_polygon(centre, rng.randint(3, 8), fill=colour)
        picture.save(folder / f"{number}.png")
    return folder


def label_presses(folder: Path) -> list[Press]:
    """A label as large as a camera's frame, with questions that take about two seconds to say."""
    picture = Image.new("RGB", (2304, 1296), (222, 216, 204))
    ImageDraw.Draw(picture).multiline_text((200, 150), LABEL, (40, 40, 40), font_size=72, spacing=40)
    picture.rotate(3, Image.Resampling.BICUBIC, fillcolor=(120, 95, 70)).save(file := folder / "label.jpg")
    return [Press("answer", question, "en", file) for question in LABEL_QUESTIONS]
