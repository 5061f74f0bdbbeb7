import compileall
import os
import shutil
import subprocess
import time
import uuid
from argparse import Namespace
from pathlib import Path

from filelock import FileLock, Timeout

from bimac.errors import BimacError
from bimac.media.files import require_file
from bimac.settings import paths
from bimac.system.release import unpack
from bimac.system.trial import Releases

VERDICT_SECONDS = 120


def main(options: Namespace) -> None:
    require_file(options.file, "release")
    if os.geteuid() != 0:
        raise BimacError("an update needs root; run it with sudo")
    os.umask(0o022)  # The service's user must be able to read it.
    try:
        paths.RELEASES.mkdir(exist_ok=True)
        with FileLock(Releases().lock, timeout=0):
            update(options.file, Releases(), paths.RELEASE_KEYS)
    except Timeout as error:
        raise BimacError("another update is running") from error
    except OSError as error:
        raise BimacError(f"cannot install the update: {error}") from error


def update(file: Path, releases: Releases, keys: Path) -> None:
    if releases.is_on_trial:
        raise BimacError("an earlier update is still on trial; wait for the service to start")
    shutil.rmtree(releases.incoming, ignore_errors=True)
    try:
        version = unpack(file, keys, releases.incoming, releases.current)
        compileall.compile_dir(releases.incoming / "program", quiet=2)  # The service cannot write there.
        release = releases.propose(uuid.uuid4().hex[:8])
    finally:
        shutil.rmtree(releases.incoming, ignore_errors=True)

    # From here the unit does the work, so it ends well even if this command or its SSH session dies.
    print(f"Trying bimac {version}.")
    subprocess.run(["systemctl", "restart", "bimac"], stderr=subprocess.DEVNULL)
    deadline = time.monotonic() + VERDICT_SECONDS
    while not releases.is_settled:
        if time.monotonic() > deadline:
            raise BimacError("the service has not settled the update yet; see `journalctl -u bimac`")
        time.sleep(0.2)
    if releases.current.resolve() != release.resolve():
        raise BimacError(f"{version} was not healthy, so nothing has changed; see `journalctl -u bimac`")
    print(f"bimac {version} is running.")
