"""Switching releases. The unit calls `begin` before each start, and `passed` once the daemon is ready.

A trial that has not passed by the next start has failed, whether by a crash, a hang or a power cut. Every
step may be repeated. The launcher runs `trial/release`, else `current`, else the built-in.
"""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bimac.settings import paths


@dataclass(frozen=True)
class Releases:
    folder: Path = paths.RELEASES
    home: Path = paths.HOME

    @property
    def incoming(self) -> Path:
        return self.folder / "incoming"

    @property
    def current(self) -> Path:
        return self.folder / "current"

    @property
    def lock(self) -> Path:
        """Held by the command that installs an update."""
        return self.folder / "lock"

    @property
    def is_on_trial(self) -> bool:
        return self._candidate.is_symlink()

    @property
    def is_settled(self) -> bool:
        return not self._next.exists() and not self.is_on_trial

    def propose(self, name: str) -> Path:
        """Make `incoming` the release to try at the next start."""
        release = self.folder / f"release-{name}"
        os.sync()
        self._next.unlink(missing_ok=True)
        self._next.symlink_to(release)
        self.incoming.rename(release)
        os.sync()
        return release

    def begin(self) -> None:
        if self.is_on_trial:
            print(
                "bimac: the update was not healthy, so the last release and its data are back",
                file=sys.stderr,
            )
            self._roll_back()
        self._tidy()
        if self.incoming.exists():
            self._drop_incoming()
        if self._next.exists():
            self._try_next()

    def passed(self) -> None:
        if self.is_on_trial:
            os.sync()
            self._candidate.rename(self.current)
            os.sync()
            self._tidy()

    def _drop_incoming(self) -> None:
        """Half a release that a power cut left could fill a small card."""
        from filelock import FileLock, Timeout  # It is slow to import, and seldom needed.

        with suppress(Timeout), FileLock(self.lock, timeout=0):
            shutil.rmtree(self.incoming, ignore_errors=True)

    def _try_next(self) -> None:
        self._trial.mkdir()
        self._trial.chmod(0o755)
        # cp keeps owners and modes, and follows no link that the service's user may have left.
        if subprocess.run(["cp", "--archive", f"{self.home}/.", self._snapshot]).returncode:
            print("bimac: the data could not be copied, so the update was dropped", file=sys.stderr)
            self._next.unlink()
            self._tidy()
            return
        os.sync()
        self._next.rename(self._candidate)
        os.sync()

    def _roll_back(self) -> None:
        """Nothing of the owner's is lost: a daemon on trial takes no requests and sends nothing."""
        # Only its contents, since systemd has made the folder itself a mount point.
        subprocess.run(["find", f"{self.home}/", "-mindepth", "1", "-delete"], check=True)
        subprocess.run(["cp", "--archive", f"{self._snapshot}/.", self.home], check=True)
        os.sync()
        self._candidate.unlink()
        os.sync()

    def _tidy(self) -> None:
        shutil.rmtree(self._trial, ignore_errors=True)
        for release in list(self.folder.glob("release-*")):
            if release.resolve() not in (self.current.resolve(), self._next.resolve()):
                shutil.rmtree(release)

    @property
    def _next(self) -> Path:
        return self.folder / "next"

    @property
    def _trial(self) -> Path:
        return self.folder / "trial"

    @property
    def _candidate(self) -> Path:
        return self._trial / "release"

    @property
    def _snapshot(self) -> Path:
        return self._trial / "home"
