import json

import pytest

from bimac.cli import main, wiring
from bimac_bundle.evaluation.cases import Check


@pytest.mark.parametrize(
    ("check", "value", "expected"),
    [
        (Check("phone_number", equals=["5550104477"]), "(555) 010-4477", True),
        (Check("count", equals=[3]), 3, True),
        (Check("count", equals=[3]), 30, False),
        (Check("subject", contains=["hinge"]), "Broken Hinge.", True),
        (Check("subject", contains=["hinge"]), "email about the hinge", False),
        (Check("item", names=["wine glass"]), "Two wine glasses, empty", True),
        (Check("item", names=["cat"]), "a caterpillar", False),
    ],
)
def test_checks(check, value, expected):
    assert check.holds({check.arg: value}, "Email about the hinge") is expected


def test_the_report_has_figures_confusion_and_each_miss_with_its_photo(engine, cat_file, monkeypatch, capsys):
    monkeypatch.setattr(wiring, "open_engine", lambda: engine)
    timer = {"text": "Set a timer for two minutes", "skill": "set_timer"}
    cases = [
        timer | {"checks": [{"arg": "seconds", "equals": [120]}]},
        timer | {"checks": [{"arg": "seconds", "equals": [7]}]},
        {"text": "现在几点了", "skill": "<script>", "photo": "cat.jpg"},
    ]
    file, report = cat_file.with_name("cases.jsonl"), cat_file.with_name("report.html")
    file.write_text("\n\n".join(map(json.dumps, cases)), "utf-8-sig", newline="\r\n")
    assert main(["eval", str(file), "--output", str(report)]) == 0
    assert capsys.readouterr().out.startswith("en: route 2/2, call 1/2\nzh: route 0/1, call 0/1\n")
    page = report.read_text("utf-8")
    assert (page.count("<article>"), page.count("data:image/jpeg"), page.count('class="wrong"')) == (2, 1, 1)
    assert "<script>" not in page


def test_a_bad_line_is_named(tmp_path, capsys):
    (tmp_path / "cases.jsonl").write_text('{"text": "a", "skill": "none"}\n{"text": "b"}\n')
    assert main(["eval", str(tmp_path / "cases.jsonl")]) == 1
    assert "line 2: Object missing required field `skill`" in capsys.readouterr().err
