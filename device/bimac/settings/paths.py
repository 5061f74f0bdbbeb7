"""Where an installed device keeps things. The launcher and the units in `systemd/` name them too."""

from pathlib import Path

HOME = Path("/var/lib/bimac")
RELEASES = Path("/var/lib/bimac-releases")
RELEASE_KEYS = Path("/etc/bimac/release_keys")
WIFI_SOCKET = Path("/run/bimac-wifi.sock")

# The image makes these afresh at each boot.
BOOT = Path("/boot/firmware")
CARD_SETTINGS = Path("/etc/bimac/card-settings.json")
CARD_PROBLEMS = Path("/etc/bimac/card-problems.json")
TEMPORARY_STORAGE = Path("/etc/bimac/temporary-storage")
