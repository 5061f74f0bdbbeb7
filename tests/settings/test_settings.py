import os

import pytest

from bimac.errors import SettingsError
from bimac.settings.schema import Settings
from support import assert_refused, run_bimac


def test_a_file_as_notepad_saves_it(home):
    home.settings.path.write_bytes('\ufeff# 设置\r\nlanguage = "zh"\r\nbutton_pin = 23\r\n'.encode())
    assert home.settings.load() == Settings(language="zh", button_pin=23)


def test_a_change_keeps_the_owners_comments_and_keys(home):
    home.settings.path.write_text('# mine\nbutton_pin = 23  # the red one\n\n[email]\nusername = "me"\n')
    home.settings.change({"region": "cn", "email.password": 'a"b\\c'})
    settings = home.settings.load()
    assert (settings.region, settings.button_pin, settings.email.username, settings.email.password) == (
        "cn",
        23,
        "me",
        'a"b\\c',
    )
    assert "# the red one" in home.settings.path.read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('langauge = "zh"', "`langauge` is not a setting; did you mean `language`"),
        ('[email]\npasword = "x"', "did you mean `email.password`"),
        ('[email]\nregion = "cn"', "move `region` above the first"),
        ('region = "fr"', '`region` must be one of .*"uk"'),
        ("button_pin = 99", "`button_pin` must be a BCM pin number"),
        ('[email]\nport = "587"', "`email.port` must be a port number, without quotes"),
        ('[email]\nhost = "smtp.example.com"', r"\[email\] needs `sender`"),
        (
            '[home_assistant]\nurl = "hub.local:8123"',
            "`home_assistant.url` must be an address that starts with http",
        ),
        ('[home_assistant]\nallowed = ["oven"]', "`home_assistant.allowed` must be a list"),
        ('[shops]\ngoods = "javascript:{query}"', "`shops.goods` must be a web address"),
        ('[push]\ntopic = "bimac"', "`push.topic` must be 16 to 64 random"),
        ('email = "me@example.com"', "`email` must be a section"),
        ("language = zh", "line 1"),
    ],
)
def test_an_error_names_the_key_and_the_fix(home, content, message):
    home.settings.path.write_text(content)
    with pytest.raises(SettingsError, match=message):
        home.settings.load()


def test_a_command_stops_on_a_file_that_is_not_utf8(home):
    home.settings.path.write_text('language = "zh"', "utf-16")
    assert_refused(run_bimac("ask", "what time is it"), "save it as UTF-8")


def test_no_secret_is_in_a_repr_or_an_error(home):
    home.settings.change({"email.password": "hunter2"})
    assert "hunter2" not in repr(home.settings.load()) + repr(home.settings.load().email)
    with pytest.raises(SettingsError) as refusal:
        home.settings.change({"push.topic": "hunter2"})
    assert "hunter2" not in str(refusal.value)
    assert home.settings.load().push.topic == ""


def test_a_change_that_fails_leaves_no_copy_of_the_secrets(home, monkeypatch):
    def no_room(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", no_room)
    with pytest.raises(OSError, match="No space"):
        home.settings.change({"email.password": "sesame"})
    assert ([*home.folder.iterdir()], home.settings.load().email.password) == ([home.settings.path], "")


def test_a_change_is_on_the_disk_with_its_name_when_it_returns(home, monkeypatch):
    synced = []
    monkeypatch.setattr("os.fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    home.settings.change({"region": "uk"})
    assert synced == [home.settings.path.stat().st_ino, home.folder.stat().st_ino]
