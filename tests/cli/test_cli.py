import json
import os
import pty
import subprocess

import pytest

from support import assert_refused, bimac_command, run_bimac, tone, write_audio

TEXT = "Text 555-010-4477 that the gate is open"


def reply_of(run):
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_ask_with_a_photo_and_a_recording(bimac, cat_file, record):
    reply = reply_of(
        bimac("ask", "--photo", cat_file, "--audio", record("What should I feed this animal?"), "--json")
    )
    assert (reply["skill"], reply["args"]) == ("animal_care", {"animal_type": "cat", "care_type": "feeding"})
    assert reply["outcome"] == "done"
    assert reply["reply"].startswith("For the cat:")


def test_ask_prints_a_chinese_reply_whatever_the_locale(bimac):
    assert bimac("ask", "請問現在幾點了", PYTHONIOENCODING="ascii").stdout.startswith("现在是")


@pytest.mark.parametrize(("flags", "outcome"), [([], "cancelled"), (["--yes"], "handed_off")])
def test_a_pipe_cannot_confirm(bimac, flags, outcome):
    reply = reply_of(bimac("ask", TEXT, "--json", *flags, stdin="y\n"))
    assert reply["args"] == {"message_content": "the gate is open", "phone_number": "555-010-4477"}
    assert reply["outcome"] == outcome
    assert reply["reply"].startswith("A draft text to 5550104477: the gate is open.")


@pytest.mark.parametrize(("typed", "outcome"), [(b"y\n", "handed_off"), (b"\n", "cancelled")])
def test_a_terminal_can_confirm(bundle, typed, outcome):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed)
    environment = os.environ | {"BIMAC_BUNDLE": str(bundle.folder)}
    run = subprocess.run(
        [*bimac_command(), "ask", TEXT, "--json"],
        stdin=terminal,
        capture_output=True,
        env=environment,
        timeout=120,
    )
    os.close(keyboard)
    os.close(terminal)
    assert b"5550104477" in run.stderr
    assert reply_of(run)["outcome"] == outcome


def test_replay_goes_through_the_daemon(bimac, cat_file, record):
    speech = record("Send a text to my sister with this picture.")
    reply = reply_of(bimac("replay", "--photo", cat_file, "--audio", speech, "--yes", "--json"))
    assert (reply["skill"], reply["outcome"]) == ("send_text_message", "handed_off")
    assert "cat" in reply["args"]["message_content"]
    assert reply["reply"].count("Tap to confirm. The draft is on the phone page") == 1
    assert reply["wait_ms"] >= reply["timings_ms"]["hear"]


def test_decide_answers_every_line(bimac, cat_file, record, tmp_path):
    good = [
        {"text": "what colour is it", "photo": str(cat_file)},
        {"text": "what colour is it"},
        {"text": "what colour is it", "photo": str(tmp_path / "gone.jpg")},
        {"audio": str(record("Set a timer for five minutes."))},
    ]
    bad = [
        "",
        "{",
        "[]",
        "{}",
        '{"text": 5}',
        '{"text": "a", "audio": "b"}',
        '{"audio": "\\u0000"}',
        '{"text": "\\ud800"}',
        "\udcff",
    ]
    bad += [json.dumps({"text": "x" * 501}), json.dumps({"text": "hi", "photo": __file__})]
    run = bimac("decide", stdin="\ufeff" + "\r\n".join([*map(json.dumps, good), *bad, '{"text": "几点了"}']))
    replies = [json.loads(line) for line in run.stdout.splitlines()]

    assert [reply["skill"] for reply in replies] == [
        *["answer"] * 3,
        "set_timer",
        *["none"] * len(bad),
        "tell_time",
    ]
    assert ["error" in reply for reply in replies] == [False] * 4 + [True] * len(bad) + [False]
    assert "gone.jpg" in replies[2]["warning"]
    assert replies[3]["args"] == {"seconds": 300, "label": ""}
    assert all({"args", "transcript", "timings_ms"} <= reply.keys() for reply in replies)


def test_bad_input_is_refused_before_any_model_is_built(tmp_path):
    assert_refused(run_bimac("ask", "x" * 501), "limit is 500")
    assert_refused(run_bimac("ask", " "), "give a request")
    assert_refused(run_bimac("ask", "caf\udce9"), "UTF-8")
    assert_refused(run_bimac("ask", "--photo", __file__, "what is it"), "not a photo")
    assert_refused(run_bimac("replay", "--audio", write_audio(tmp_path / "long.wav", tone(31))), "30 seconds")
    assert not (tmp_path / "no-bundle").exists()


def test_onnxruntime_keeps_no_telemetry(bimac, tmp_path):
    """Left on, it files a device identifier in the cache folder and uploads events."""
    (user := tmp_path / "user").mkdir()
    run = bimac("ask", "what time is it", HOME=user, XDG_CACHE_HOME=user, ORT_DISABLE_TELEMETRY="0", CI="")
    assert run.returncode == 0
    assert not list(user.rglob("*nnx*"))
