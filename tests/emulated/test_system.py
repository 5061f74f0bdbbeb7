"""The system around the daemon. These need no models, so the unit runs other programs."""

import pytest
from guest import NO_DAEMON, Guest
from image_build import disk

# It uses each kind of device from inside the sandbox. QEMU's kernel has a pretend webcam and a GPIO chip.
PROBE = """
import os, threading, ctypes
from bimac.daemon.cues import BELL
from bimac.hardware.camera import find_camera
from bimac.hardware.portaudio import Card
from bimac.hardware.sound_drivers import Pcm, PortAudioSpeaker
from bimac.services.wifi import Network, ask_to_join

def can(path, flags=os.O_RDWR):
    try:
        os.close(os.open(path, flags))
    except OSError:
        return False
    return True

bell = Pcm(BELL.resampled(48_000).samples.tobytes())
PortAudioSpeaker(Card(("Loopback",), ("sset PCM 90%",))).play(bell, threading.Event())
print("webcam", find_camera("/dev/video0").capture().mode)
print("gpio", can("/dev/gpiochip0"), "own folder", can("pipe", os.O_CREAT), "other device", can("/dev/fuse"))
print("clock", ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(256)) >= 0)
print("wifi", ask_to_join(Network(b"nowhere", "password")))
"""
# A release's whole program: it changes the database, and then is ready or is not.
PROGRAM = """
import signal, sys, systemd.daemon
if sys.argv[1] != "run":  # The unit also runs `bimac outputs`, after each stop.
    sys.exit()
with open("/var/lib/bimac/bimac.sqlite", "a") as database:
    database.write(" {0}")
assert "{0}" != "broken"
systemd.daemon.notify("READY=1")
signal.pause()
"""


def test_6_first_boot_the_sandbox_and_an_update(flash, key, release_of, tmp_path):
    public = key.with_suffix(".pub").read_text()
    (tmp_path / "user-data").write_text(
        f"hostname: kitchen\nuser:\n  name: kim\n  ssh_authorized_keys:\n  - {public}"
    )
    (tmp_path / "probe.py").write_text(PROBE)
    releases = [release_of(version, PROGRAM.format(version)) for version in ("good", "broken")]
    text = "wifi_name = 我家\nwifi_password = a\\b #c;d e\n"
    text += f"wifi_country = CN\ntime_zone = Asia/Shanghai\nrelease_key = {public}"
    card = flash(text, key, tmp_path / "user-data", tmp_path / "probe.py", *releases)

    with Guest(card, arguments=f"{NO_DAEMON} cfg80211.ieee80211_regdom=GB") as guest:  # as Imager adds it
        assert guest.log_in().run("systemctl is-system-running --wait || systemctl --failed") == "running"
        assert guest.run("findmnt -no OPTIONS /").startswith("ro")
        assert guest.run("hostname; date +%Z; cut -d: -f2 /etc/shadow | tr -d '!*\\n'").split() == [
            "kitchen",
            "CST",
        ]
        shown = "nmcli -s -e no -g 802-11-wireless.ssid,802-11-wireless-security.psk connection show"
        assert (
            guest.run(f"LANG=C.UTF-8 {shown} $(nmcli -g NAME connection | grep bimac)") == "我家\na\\b #c;d e"
        )
        assert guest.run("modprobe cfg80211; cat /sys/module/cfg80211/parameters/ieee80211_regdom") == "CN"
        ssh = "ssh -q -i /boot/firmware/key -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
        assert guest.run(f"{ssh} kim@localhost sudo id -un </dev/null") == "root"

        guest.run("modprobe -a snd-aloop vivid; udevadm settle")
        found = guest.in_sandbox("probe.py")
        for line in [
            "webcam RGB",
            "gpio True own folder True other device False",
            "clock True",
            "wifi False",
        ]:
            assert line in found
        assert "No suitable device" in found  # The helper got as far as a machine without a radio can.

        guest.unmask("WatchdogSec=0\\n")
        print(guest.run("systemd-analyze security --threshold=30 bimac | tail -1; test ${PIPESTATUS[0]} = 0"))
        guest.run("runuser -u bimac -- sh -c 'printf notes > /var/lib/bimac/bimac.sqlite'")
        assert "good is running" in guest.run("bimac update /boot/firmware/good.release")
        # The launcher now runs the stub, so the built-in release has to install the next one.
        update = "PYTHONPATH=/opt/bimac/program python3 -m bimac update /boot/firmware/broken.release"
        assert "not healthy" in guest.run(f"{update} || journalctl -n 30 -u bimac -o cat").splitlines()[1]
        guest.until("systemctl -q is-active bimac")
        assert guest.run("cat /var/lib/bimac/bimac.sqlite") == "notes good good"


@pytest.mark.parametrize("harm", ["corrupt", "write-protected"])
def test_13_it_boots_without_its_data_partition(flash, harm):
    card = flash()
    if harm == "corrupt":
        with card.file.open("r+b") as stream:
            stream.seek(disk.STARTS["data"] * disk.MIB)
            stream.write(b"\xa5" * disk.DATA_MIB * disk.MIB)
    with Guest(card, read_only=harm == "write-protected", arguments=NO_DAEMON) as guest:
        assert guest.log_in().run("systemctl is-system-running --wait || systemctl --failed") == "running"
        assert guest.run("findmnt -no FSTYPE /var; ls /etc/bimac/temporary-storage").startswith("tmpfs")
        assert guest.run("! systemctl is-active ssh") == "inactive"  # It was given no key.
        guest.run("bimac contacts")
