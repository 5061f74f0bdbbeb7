"""The pages here are model-written, in the manner of an encyclopaedia."""

import pytest

from bimac.language import NOTHING, sentences
from bimac.services.search import Hit
from bimac.skills.shared.extracts import best_sentence

PAGES = {
    "Mount Fuji": "Mount Fuji is a volcano in Japan. The height of Mt. Fuji is approx. 3,776 metres.",
    "Ada Lovelace": (
        "Ada Lovelace (née Byron; 10 December 1815 – 27 November 1852) was an English mathematician. "
        "She is known for her work on the Analytical Engine. Lovelace was the only legitimate child of "
        "Lord Byron. She was born in London. She married William King in 1835."
    ),
    "Golden Gate Bridge": (
        "The Golden Gate Bridge is a suspension bridge that spans the Golden Gate strait in California. "
        "The bridge is one of the best known symbols of San Francisco. It was designed by Joseph Strauss. "
        "It opened in 1937. Its main span measures 1,280 m (4,200 ft)."
    ),
    "Australia": (
        "Australia is a country that comprises the mainland of the Australian continent. Australia is the "
        "flattest and driest inhabited continent. It has about 27 million people. Canberra is the capital, "
        "while the largest cities are Sydney and Melbourne. Its currency is the dollar."
    ),
    "Giant panda": (
        "The giant panda (Ailuropoda melanoleuca) is a bear that is native to China. The giant panda has a "
        "black and white coat. Adults reach 100 to 115 kg. Its diet is almost wholly bamboo. "
        "It lives for about 20 years in the wild."
    ),
    "Hamlet": (
        "Hamlet is a tragedy written by William Shakespeare around 1600. Set in Denmark, the play shows "
        "Prince Hamlet's revenge on his uncle. Hamlet is its author's longest play."
    ),
    "鲁迅": (
        "鲁迅（1881年9月25日－1936年10月19日），原名周树人，是中国近代作家。鲁迅是新文化运动的领袖之一。"
        "他的代表作有《狂人日记》和《阿Q正传》。"
    ),
    "珠穆朗玛峰": (
        "珠穆朗玛峰（藏语：Jomolangma）是喜马拉雅山脉的主峰。珠穆朗玛峰位于中国与尼泊尔的边界上。"
        "其海拔为8848.86米。1953年，人类首次登顶。"
    ),
    "上海市": (
        "上海市是中国的直辖市。上海市是中国的经济和金融中心。全市常住居民约2487万人。当地属亚热带季风气候。"
    ),
}


@pytest.mark.parametrize(
    ("title", "query", "says"),
    [
        ("Mount Fuji", "the height of Mount Fuji", "The height of Mt. Fuji is approx. 3,776 metres."),
        ("Mount Fuji", "how tall is Mount Fuji", "3,776"),
        ("Mount Fuji", "Mount Fuji", "a volcano"),
        ("Ada Lovelace", "when Ada Lovelace was born", "Lovelace (10 December 1815 to 27 November 1852) was"),
        ("Ada Lovelace", "when was Ada Lovelace born", "1815"),
        ("Ada Lovelace", "where was Ada Lovelace born", "London"),
        ("Ada Lovelace", "when did Ada Lovelace die", "1852"),
        ("Ada Lovelace", "who is Ada Lovelace", "mathematician"),
        ("Ada Lovelace", "who did Ada Lovelace marry", "William King"),
        ("Golden Gate Bridge", "when was the Golden Gate Bridge built", "1937"),
        ("Golden Gate Bridge", "how long is the Golden Gate Bridge", "1,280 m."),
        ("Golden Gate Bridge", "who designed the Golden Gate Bridge", "Strauss"),
        ("Golden Gate Bridge", "where is the Golden Gate Bridge", "California"),
        ("Australia", "the capital of Australia", "Canberra"),
        ("Australia", "the population of Australia", "27 million"),
        ("Australia", "what money does Australia use", "dollar"),
        ("Giant panda", "what do giant pandas eat", "bamboo"),
        ("Giant panda", "how heavy is a giant panda", "115 kg"),
        ("Giant panda", "the lifespan of the giant panda", "20 years"),
        ("Giant panda", "information about giant pandas", "The giant panda is a bear"),
        ("Hamlet", "who wrote Hamlet", "Shakespeare"),
        ("鲁迅", "鲁迅是哪年出生的", "（1881年9月25日至1936年10月19日）"),
        ("鲁迅", "鲁迅有什么作品", "狂人日记"),
        ("鲁迅", "鲁迅是谁", "作家"),
        ("珠穆朗玛峰", "珠穆朗玛峰有多高", "8848"),
        ("珠穆朗玛峰", "珠穆朗玛峰在哪里", "尼泊尔"),
        ("上海市", "上海的人口", "2487万"),
        ("上海市", "上海的天气特点", "季风"),
    ],
)
def test_the_sentence_that_answers_is_chosen(engine, title, query, says):
    assert says in best_sentence(query, [Hit(PAGES[title], NOTHING, title)], engine.lexicon.embed).text


def test_a_page_that_only_mentions_the_subject_does_not_win(engine):
    hits = [
        Hit(PAGES["Giant panda"], NOTHING, "Giant panda"),
        Hit("Chengdu is a city in China. It is famous for its giant pandas.", NOTHING, "Chengdu"),
    ]
    assert "bamboo" in best_sentence("what do giant pandas eat", hits, engine.lexicon.embed).text


@pytest.mark.parametrize(
    "expected",
    [
        ["Mrs. Li met Prof. J. Smith on Jan. 5.", "He left."],
        ["It is No. 1 in the U.S. today.", "No.", "It is not."],
        ["Apple Inc. makes phones, e.g. The One.", "So does Sony Corp.", "Both are large."],
        ["他说：“好。”", "然后走了。"],
    ],
)
def test_a_short_form_ends_no_sentence(expected):
    assert sentences((" " if expected[0].isascii() else "").join(expected)) == expected
