import configparser
import os
import re
import socket
import tempfile
import threading
import uuid
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import zxingcpp
from hypothesis import given, strategies as st
from PIL import Image

from bimac.backup.wipe import wipe
from bimac.daemon import machine
from bimac.hardware.light import Pattern
from bimac.parsing.pronunciation import runs
from bimac.services.wifi import Network, from_qr
from bimac.settings import paths
from bimac.system import wifi_helper


@pytest.mark.parametrize(
    ("code", "network"),
    [
        ("WIFI:S:我家;T:WPA;P:password;H:false;;", Network("我家".encode(), "password")),
        (r"WIFI:T:SAE;P:a\;b\:c\\defg;S:x\,y;H:true;;", Network(b"x,y", r"a;b:c\defg", True, True)),
        ('WIFI:S:"ABCD";T:nopass;P:;;', Network(b"ABCD")),
        ("WIFI:S:old;T:WEP;P:0123456789;;", None),
        ("WIFI:S:work;T:WPA2-EAP;E:PEAP;P:password;;", None),
        ("WIFI:S:short;T:WPA;P:abc;;", None),
        ("WIFI:S:x;T:WPA;P:password\n[ipv4];;", None),
        ("https://example.com", None),
    ],
)
def test_the_codes_that_phones_show(code, network):
    assert from_qr(code) == network


@given(name=st.text(min_size=1, max_size=8), password=st.from_regex(r"[ -~]{8,63}", fullmatch=True))
def test_any_name_and_password_stay_text(name, password):
    name_field, password_field = (re.sub(r'([\\;,:"])', r"\\\1", text) for text in (name, password))
    network = from_qr(f"WIFI:S:{name_field};T:WPA;P:{password_field};;")
    assert network == Network(name.encode(), password)
    file = configparser.RawConfigParser()
    file.read_string(network.connection_file(uuid.uuid4()))
    assert bytes(map(int, file["wifi"]["ssid"].split(";")[:-1])) == name.encode()
    assert (
        re.sub(r"\\(.)", lambda found: {"s": " ", "\\": "\\"}[found[1]], file["wifi-security"]["psk"])
        == password
    )


@pytest.fixture
def helper(tmp_path, monkeypatch):
    """The real helper behind a socket, with an nmcli that joins if `in-range` exists."""
    (tmp_path / "nmcli").write_text(f'#!/bin/sh\ncase "$*" in *" up "*) test -e {tmp_path}/in-range;; esac')
    (tmp_path / "nmcli").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(wifi_helper, "CONNECTIONS", tmp_path / "connections")
    monkeypatch.setattr(os, "sync", lambda: None)
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
        monkeypatch.setattr(paths, "WIFI_SOCKET", Path(folder, "wifi"))
        listener.bind(str(paths.WIFI_SOCKET))
        listener.listen()

        def serve_one():
            with listener.accept()[0] as client, client.makefile("rwb") as stream:
                wifi_helper.serve(stream, stream)

        yield SimpleNamespace(
            start=threading.Thread(target=serve_one, daemon=True).start,
            saved=lambda: [file.read_text() for file in tmp_path.glob("connections/*")],
        )


@pytest.mark.parametrize("is_image", [True, False])
def test_a_wipe_forgets_the_networks_that_were_joined(helper, home, tmp_path, monkeypatch, is_image):
    monkeypatch.setattr(wifi_helper, "EMPTY_JOURNAL", ["touch", tmp_path / "emptied"])
    wifi_helper.save_connection(Network(b"home", "swordfish"), wifi_helper.CONNECTIONS)
    (wifi_helper.CONNECTIONS / "preconfigured.nmconnection").write_text("not ours")
    if is_image:
        paths.CARD_SETTINGS.write_text("{}")
    helper.start()
    wipe(home.folder)
    assert len(helper.saved()) == 2  # It is not the device's home.
    monkeypatch.setattr(paths, "HOME", home.folder)
    assert ["flash it again" in remark.en for remark in wipe(home.folder)] == [True] * is_image
    assert (helper.saved(), (tmp_path / "emptied").exists()) == (["not ours"], is_image)


@pytest.fixture
def showing_a_code(device, photos):
    code = zxingcpp.create_barcode("WIFI:S:我家;T:WPA;P:swordfish;;", zxingcpp.BarcodeFormat.QRCode)
    screen = Image.fromarray(np.asarray(zxingcpp.write_barcode_to_image(code, scale=5))).convert("RGB")
    device.camera.photo = photos["coffee"].copy()
    device.camera.photo.paste(
        screen.rotate(12, Image.Resampling.BILINEAR, True, fillcolor="white"), (150, 60)
    )
    return device


@pytest.mark.parametrize("in_range", [True, False])
def test_a_code_is_read_back_and_joined_on_a_tap(showing_a_code, helper, in_range, tmp_path):
    device = showing_a_code
    helper.start()
    if in_range:
        (tmp_path / "in-range").touch()
    device.tap()
    device.light.wait_for(Pattern.CONFIRM, seconds=20)
    assert (device.said, helper.saved()) == (["Join the Wi-Fi network 我家? Tap to confirm."], [])
    device.tap()
    exchange = device.finished()
    assert exchange.outcome == ("done" if in_range else "failed")
    assert ["psk=swordfish" in text for text in helper.saved()] == [True] * in_range
    assert "swordfish" not in f"{exchange} {exchange.summary()} {exchange.steps}"
    assert not device.assistant.home.store.history.where()[0].has_photo


def test_a_code_alone_joins_nothing(showing_a_code, helper, monkeypatch):
    monkeypatch.setattr(machine, "CONFIRM_SECONDS", 0.1)
    showing_a_code.tap()
    assert (showing_a_code.finished().outcome, helper.saved()) == ("cancelled", [])


@pytest.mark.parametrize(
    "request_", ["Read this to me", "What is this?", "Remember that the router is in the hall"]
)
def test_a_photo_of_a_code_is_not_kept_by_the_way(ask, home, photos, showing_a_code, monkeypatch, request_):
    monkeypatch.setitem(photos, "coffee", showing_a_code.camera.photo)
    assert "swordfish" not in ask(request_, "coffee").reply
    rows = home.store.history.where() + home.store.notes.where()
    assert rows and not any(row.has_photo for row in rows)


def test_it_says_its_address_or_that_it_has_none(device, home, monkeypatch):
    addresses = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20"}
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(addresses, SimpleNamespace(isup=True)))
    monkeypatch.setattr(
        psutil,
        "net_if_addrs",
        lambda: {
            name: [SimpleNamespace(family=socket.AF_INET, address=ip)] for name, ip in addresses.items()
        },
    )
    home.settings.change({"page_host": None, "page_port": None})
    device.say("pair_phone")
    assert "192.168.1.20:8484" in device.finished().reply
    assert list(runs("Open 10.0.0.25:80.", "en")) == [("en", "Open 1 0 dot, 0 dot, 0 dot, 2 5 colon, 8 0.")]
    del addresses["wlan0"], addresses["docker0"]
    device.say("pair_phone")
    assert device.finished().reply.startswith("I'm not on a network")
