"""The virt image in QEMU, with no network, driven through a root shell on its serial port."""

import hashlib
import math
import os
import shlex
import signal
import subprocess
import threading

import pexpect
from image_build import disk

from support import ROOT

BUILD = ROOT / "build"
IMAGE, ROOT_FOLDER = BUILD / "bimac-virt.img", BUILD / "virt-root"
CARD_BYTES = 8_000_000_000 // 512 * 512
PATIENCE = 1800  # seconds
NO_DAEMON = "systemd.mask=bimac.service"
AS_SERVICE = "PYTHONPATH=/opt/bimac/program setpriv --reuid bimac --regid bimac --init-groups"
STORE = "import pathlib, bimac.store\nstore = bimac.store.Store(pathlib.Path('/var/lib/bimac'))\n"


def in_root(pattern):
    (file,) = ROOT_FOLDER.glob(pattern)
    return file


class Card:
    def __init__(self, file, *boot_files):
        self.file = file
        subprocess.run(["cp", "--sparse=always", IMAGE, file], check=True)
        os.truncate(file, CARD_BYTES)
        if boot_files:
            disk.copy_to_boot(file, *boot_files)

    def system_digest(self):
        """Of the boot and root partitions."""
        digest = hashlib.sha1()
        with self.file.open("rb") as stream:
            stream.seek(disk.STARTS["boot"] * disk.MIB)
            for _ in range(disk.BOOT_MIB + disk.ROOT_MIB):
                digest.update(stream.read(disk.MIB))
        return digest.hexdigest()


class Guest:
    def __init__(self, card, *, counted=False, read_only=False, arguments="", cut_at=math.inf, memory=None):
        """With `counted`, its clock follows its instructions, so emulation trips no deadline.

        The power fails when its `writes` to the card reach `cut_at`. It resumes from a saved `memory`.
        """
        self.writes, self.cut_at = 0, cut_at
        (trace := card.file.with_suffix(".trace")).unlink(missing_ok=True)
        os.mkfifo(trace)
        shipped = (ROOT_FOLDER / "boot/firmware/cmdline.txt").read_text().strip()
        ours = "console=ttyAMA0 panic=-1 quiet systemd.ssh_auto=no"
        ours += " systemd.mask=serial-getty@ttyAMA0.service"
        ours += " systemd.debug_shell=ttyAMA0" * ("init=" not in arguments)  # Another init has the console.
        self.console = pexpect.spawn(
            "qemu-system-aarch64",
            [
                *self.machine(f"file={card.file},format=raw,readonly={'on' if read_only else 'off'}"),
                *("-m", "2G", "-nic", "none", "-no-reboot", "-display", "none", "-serial", "mon:stdio"),
                *("-kernel", str(in_root("boot/vmlinuz-*")), "-append", f"{shipped} {ours} {arguments}"),
                *("-trace", "virtio_blk_handle_write", "-D", str(trace)),
                *(["-incoming", f"file:{memory}"] if memory else []),
                *(["-icount", "shift=0"] if counted else []),
            ],
            encoding="utf-8",
            codec_errors="replace",
            timeout=PATIENCE,
        )
        self.console.delaybeforesend = None
        self.console.logfile_read = card.file.with_suffix(".log").open("a", buffering=1)
        self._meter = threading.Thread(target=self._count_writes, args=[trace], daemon=True)
        self._meter.start()

    def machine(self, drive):
        parts = ["-drive", f"{drive},if=virtio", "-device", "virtio-rng-pci"]
        return ["-M", "virt", "-cpu", "cortex-a76", *parts, "-initrd", str(in_root("boot/initrd.img-*"))]

    def _count_writes(self, trace):
        with trace.open() as lines:
            for _ in lines:
                self.writes += 1
                if self.writes >= self.cut_at:
                    os.kill(self.console.pid, signal.SIGKILL)
                    break

    def __enter__(self):
        return self

    def __exit__(self, *error):
        """A power cut: the guest gets no warning, and all that it had not written is gone."""
        self.console.kill(signal.SIGKILL)
        self.console.expect(pexpect.EOF)
        self.console.close()
        self.console.logfile_read.close()

    def save_memory(self, file):
        self.console.send("\x01c")  # to QEMU's monitor
        self.console.sendline(f"migrate file:{file}\ninfo migrate")
        self.console.expect("completed")

    def log_in(self):
        self.console.expect(r"# ")
        self.console.sendline("bind 'set enable-bracketed-paste off'; stty -echo; PS1=; dmesg -n1")
        self.run("export SYSTEMD_PAGER= SYSTEMD_COLORS=0")
        return self

    def run(self, command, seconds=PATIENCE):
        self.console.sendline(f'echo BEGIN""; {command}; echo "END"" $?."')
        self.console.expect(r"BEGIN\r*\n", seconds)
        self.console.expect(r"END (\d+)\.", seconds)
        output = self.console.before.replace("\r", "").strip()
        assert self.console.match[1] == "0", f"{command}\n{output}"
        return output

    def python(self, code):
        """A command, on one line, that runs `code` as the service's user."""
        return f"{AS_SERVICE} python3 -c {shlex.quote(f'exec({STORE + code!r})')}"

    def until(self, condition, seconds=PATIENCE):
        self.run(f"until {condition}; do sleep 1; done", seconds)

    def unmask(self, settings=""):
        """Loads a copy of the shipped unit, where the kernel's command line has masked it."""
        unit = f"cat /usr/lib/systemd/system/bimac.service; printf '[Service]\\n{settings}'"
        self.run("mkdir -p /run/systemd/system.control")
        self.run(f"({unit}) >/run/systemd/system.control/bimac.service; systemctl daemon-reload")

    def in_sandbox(self, script):
        """The unit runs that file of the boot partition. Returns what it and the root helper logged."""
        self.run(f"install -m 644 /boot/firmware/{script} /run")
        settings = ["Type=oneshot", "Restart=no", "WatchdogSec=0", "TimeoutStartSec=infinity", "ExecStart="]
        settings += [f"ExecStart=python3 /run/{script}", "Environment=PYTHONPATH=/opt/bimac/program"]
        self.unmask("".join(f"{line}\\n" for line in settings))
        return self.run(
            "systemctl start bimac; journalctl --sync; journalctl -b -o cat -t bimac -t bimac-wifi"
        )
