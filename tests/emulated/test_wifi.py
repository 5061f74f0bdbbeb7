"""Simulated radios, with the real skill, root helper, NetworkManager and wpa_supplicant."""

from guest import NO_DAEMON, Guest

PASSWORD = r"a\b #c;d e"
WPA = f"wpa=2\nrsn_pairwise=CCMP\nwpa_passphrase={PASSWORD}\n"
ROUTERS = {
    "我家": WPA,
    "cafe": "",
    "unlisted": f"{WPA}ignore_broadcast_ssid=1\n",
    "wpa3": f"{WPA}wpa_key_mgmt=SAE\nieee80211w=2\n",
}
IN_CODE = r"P:a\\b #c\;d e"
# What a phone shows, the outcome, and the network that the device is on afterwards.
CODES = [
    ("WIFI:S:cafe;T:nopass;;", "done", "cafe"),
    (f"WIFI:S:unlisted;T:WPA;{IN_CODE};H:true;;", "done", "unlisted"),
    (f"WIFI:S:wpa3;T:SAE;{IN_CODE};;", "done", "wpa3"),
    (f"WIFI:S:我家;T:WPA;{IN_CODE};;", "done", "我家"),
    ("WIFI:S:我家;T:WPA;P:a wrong password;;", "failed", "我家"),
    (f"WIFI:S:far away;T:WPA;{IN_CODE};;", "failed", "我家"),
]
# It is the unit's program, and takes each code from a pipe.
JOIN = """
from types import SimpleNamespace
from bimac.skills.join_wifi import act

for code in open("/run/codes"):
    proposal = act({}, SimpleNamespace(scene=SimpleNamespace(codes=[code.strip()])))
    with open("/run/bimac/outcomes", "a") as outcomes:
        print(proposal.carry_out().outcome, file=outcomes)
"""
# Each has a radio and a network stack of its own, apart from the device's.
START_ROUTERS = """
set -e
systemctl stop NetworkManager
modprobe mac80211_hwsim radios=5
for n in 1 2 3 4; do
    ip netns add router$n
    iw phy phy$n set netns name router$n
    ip -n router$n address add 192.168.$n.1/24 dev wlan$n
    ip netns exec router$n hostapd -B /boot/firmware/router$n.conf
    ip netns exec router$n dnsmasq --port=0 --leasefile-ro --pid-file --dhcp-range=192.168.$n.50,192.168.$n.60
done
systemctl start NetworkManager
"""
PROGRAM = r"Environment=PYTHONPATH=/opt/bimac/program\n"
ADDRESS = "ip -4 -o address show wlan0"


def await_address_from(guest, name):
    guest.until(f"{ADDRESS} | grep -qF 192.168.{[*ROUTERS].index(name) + 1}.")


def test_a_code_joins_its_network_for_good_until_a_wipe(flash, tmp_path):
    files = {"join.py": JOIN, "routers.sh": START_ROUTERS, "codes": "\n".join(code for code, *_ in CODES)}
    for number, (name, security) in enumerate(ROUTERS.items(), 1):
        files[f"router{number}.conf"] = (
            f"interface=wlan{number}\nhw_mode=g\nchannel=6\nssid={name}\n{security}"
        )
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n", "utf-8")
    card = flash("wifi_country = GB", *(tmp_path / name for name in files))

    with Guest(card, counted=True, arguments=NO_DAEMON) as guest:
        guest.log_in().run("systemctl is-system-running --wait; sh /boot/firmware/routers.sh")
        guest.run("mkfifo -m 644 /run/codes; exec 3<>/run/codes")
        guest.run("install -m 644 /boot/firmware/join.py /run")
        guest.unmask(r"Type=exec\nWatchdogSec=0\nExecStart=\nExecStart=python3 /run/join.py\n" + PROGRAM)
        guest.run("systemctl start bimac")
        for number, (code, outcome, network) in enumerate(CODES, 1):
            guest.run(f"sed -n {number}p /boot/firmware/codes >&3")
            guest.until(f"sed -n {number}p /run/bimac/outcomes 2>/dev/null | grep -q .")
            log = guest.run("journalctl -n 40 -o cat")
            assert guest.run("tail -1 /run/bimac/outcomes") == outcome, f"{code}\n{log}"
            await_address_from(guest, network)
        assert len(guest.run("ls /var/lib/bimac-wifi").split()) == len(ROUTERS)

    with Guest(card, counted=True, arguments=NO_DAEMON) as guest:
        guest.log_in().run("systemctl is-system-running --wait")
        guest.run("! grep -rE '02:00:00|192.168' /var/lib/NetworkManager")  # No router's address is kept.
        guest.run("sh /boot/firmware/routers.sh")
        guest.until(f"{ADDRESS} | grep -q 192.168")
        wiped = guest.run("systemctl start bimac-wifi.socket; bimac wipe --yes")
        assert "could not" not in wiped and guest.run("ls /var/lib/bimac-wifi") == ""
        assert "192.168" in guest.run(ADDRESS)  # The phone that asked for it still gets its answer.
        guest.run("! grep -rlaE 'unlisted|far away' /var")  # nor the journal's word of them
