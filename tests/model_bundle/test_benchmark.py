import json

import pytest

from bimac.cli import bench, main
from bimac.daemon.cues import CONFIRM_CUE
from bimac.errors import InputError
from bimac.skills import SKILLS
from bimac_bundle import first_use
from bimac_bundle.evaluation import benchmark, presses
from bimac_bundle.evaluation.rig import HastySpeaker


def test_the_presses_are_spread_over_skills_photos_and_languages(tmp_path):
    chosen = presses.presses(presses.draw_pictures(tmp_path), ["en", "zh"])
    assert len({press.photo.read_bytes() for press in chosen}) == 22
    assert sorted((press.skill, press.language) for press in chosen) == sorted(
        (skill, language) for skill in list(SKILLS)[:11] for language in ("en", "zh")
    )


def test_too_few_photos_are_refused(cat_file):
    with pytest.raises(InputError, match="holds 1 photos"):
        presses.presses(cat_file.parent, ["en"])


def test_a_gap_is_a_sound_that_took_longer_to_make_than_the_last_to_play():
    speaker = HastySpeaker()
    speaker.arrivals = [(0, 1), (0.5, 2), (2.75, 1), (3, CONFIRM_CUE.seconds), (60, 1)]
    assert speaker.longest_gap() == 0.25


def test_bench_presses_through_the_whole_daemon(engine, monkeypatch, capsys):
    """Two presses, and no claim about speed."""
    monkeypatch.setattr(first_use, "open_engine", lambda: engine)
    monkeypatch.setattr(bench, "presses", lambda *arguments: presses.presses(*arguments)[7:9])
    monkeypatch.setattr(benchmark, "IDLE_SECONDS", 0.1)
    assert main(["bench", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["presses"], report["routed_right"]) == (2, 2)
    assert set(report["stages_ms"]) == {"capture", "look", "hear", "decide", "act", "wait"}
    assert report["passes"] >= 2
