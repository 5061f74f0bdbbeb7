"""The boot partition's files, as Imager and Notepad write them."""

import json

import pytest
from hypothesis import given, strategies as st
from image_build.rootfs import write_boot_files

from bimac.services.wifi import Network
from bimac.settings import paths
from bimac.settings.file import SettingsFile
from bimac.system.card import read_card
from bimac.system.set_up import card_notices, set_up

KEY = "ssh-ed25519 " + "A" * 68
PSK = "0" * 64
USER_DATA = """#cloud-config
hostname: kitchen
timezone: Europe/Oslo
{}
  shell: /bin/bash
  ssh_authorized_keys:
    - "KEY kim@laptop"
""".replace("KEY", KEY)
NETWORK_CONFIG = f"""network:
  version: 2
  wifis:
    wlan0:
      regulatory-domain: NO
      access-points:
        "{{}}":
          hidden: true
          password: "{PSK}"
"""


@pytest.fixture
def boot(tmp_path):
    (tmp_path / "boot").mkdir()
    write_boot_files(tmp_path / "boot", "/dev/vda2")
    return tmp_path / "boot"


def fill_in(boot, encoding="utf-8-sig", **values):
    text = (boot / "bimac.txt").read_text("utf-8-sig")
    for key, value in values.items():
        text = text.replace(f"\n{key} =", f"\n{key} = {value}")
    (boot / "bimac.txt").write_text(text, encoding, errors="replace", newline="\r\n")


def test_the_untouched_card_turns_nothing_on(boot, tmp_path):
    (tmp_path / "root").mkdir()
    card = read_card(boot)
    set_up(card, tmp_path / "root")
    assert (card.problems, card.network, card.settings) == ([], None, {})
    assert not (tmp_path / "root/etc/ssh/authorized_keys").exists()


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *((encoding, "我家的网") for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk")),
        ("cp1252", "Müller Café"),
    ],
)
def test_each_way_that_notepad_saves(boot, encoding, name):
    fill_in(boot, encoding, wifi_name=name, wifi_password="pass #word=1", time_zone="asia/shanghai")
    card = read_card(boot)
    assert (card.network, card.problems) == (Network(name.encode(), "pass #word=1"), [])
    assert card.get("time_zone") == "Asia/Shanghai"


def test_what_people_type(boot):
    (boot / "bimac.txt").write_text(
        'WiFi Name＝“Home 2”\nwifi-password: " spaced "\nwifi_country = uk\nHardware = USB'
    )
    card = read_card(boot)
    assert (card.network, card.problems) == (Network(b"Home 2", " spaced "), [])
    assert (card.get("wifi_country"), card.settings) == ("GB", {"hardware": "usb"})


@pytest.mark.parametrize("user", ["user:\n  name: kim", "users:\n- name: kim"])
@pytest.mark.parametrize("name", ["家", r"\xe5\xae\xb6"])
def test_imagers_files(boot, user, name):
    (boot / "user-data").write_text(USER_DATA.format(user))
    (boot / "network-config").write_text(NETWORK_CONFIG.format(name))
    card = read_card(boot)
    assert (card.network, card.problems) == (Network("家".encode(), PSK, hidden=True), [])
    assert [card.get(key) for key in ("hostname", "time_zone", "user", "ssh_key", "wifi_country")] == [
        *("kitchen", "Europe/Oslo", "kim", KEY, "NO")
    ]


def test_the_text_file_overrides_imager(boot):
    (boot / "network-config").write_text(NETWORK_CONFIG.format("old"))
    fill_in(boot, wifi_name="open cafe")
    assert read_card(boot).network == Network(b"open cafe")


def test_a_mistake_is_spoken_by_its_line_and_costs_nothing_else(boot, tmp_path, device, home, capsys):
    (boot / "bimac.txt").write_text(
        "wifi_name = Home\nwifi_password = hunter2\nhunter2\ncamera_rotation = 180"
    )
    card = read_card(boot)
    set_up(card, tmp_path / "root")
    for file in (paths.CARD_PROBLEMS, paths.CARD_SETTINGS):
        (tmp_path / "root" / file.relative_to("/")).rename(file)
    assert card.network is None
    (tmp_path / "broken/settings.toml").mkdir(parents=True)
    assert [text.en for text in card_notices().values()] == [
        f"On my card, line {number} of bimac.txt has a mistake." for number in (2, 3)
    ]
    assert "hunter2" not in capsys.readouterr().err + paths.CARD_PROBLEMS.read_text()
    assert (
        home.settings.load().camera_rotation
        == SettingsFile(tmp_path / "broken").usable().camera_rotation
        == 180
    )
    home.settings.change({"camera_rotation": 90})
    assert home.settings.load().camera_rotation == 90


def test_the_card_is_applied(boot, tmp_path):
    fill_in(boot, wifi_name="Home", wifi_password="password", wifi_country="de", ssh_key=KEY, release_key=KEY)
    set_up(read_card(boot), root := tmp_path / "root")
    (connection,) = (root / "run/NetworkManager/system-connections").iterdir()
    assert connection.stat().st_mode & 0o777 == 0o600
    assert "regdom=DE" in (root / "etc/modprobe.d/wifi-country.conf").read_text()
    assert (root / "etc/ssh/authorized_keys").read_text() == (root / "etc/bimac/release_keys").read_text()
    assert (root / "etc/ssh/authorized_keys").read_text() == f"{KEY}\n"


KEYS = st.sampled_from(
    ["wifi_name", "wifi_password", "hostname", "user", "ssh_key", "button_pin", "hardware"]
)
TYPED = st.lists(st.builds("{}: {}".format, KEYS, st.text())).map(lambda lines: "\n".join(lines).encode())


@given(content=st.binary() | TYPED, name=st.sampled_from(["bimac.txt", "user-data", "network-config"]))
def test_no_file_stops_the_boot(tmp_path_factory, content, name):
    (boot := tmp_path_factory.mktemp("boot")).joinpath(name).write_bytes(content)
    card = read_card(boot)
    assert card.network is None or 0 < len(card.network.ssid) <= 32
    assert "\n" not in card.get("hostname") + card.get("user") + card.get("ssh_key") + json.dumps(
        card.settings
    )
