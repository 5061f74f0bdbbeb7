"""`make image` and `make release`. Everything that they make goes into `build/`."""

import argparse
import os
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from bimac.errors import BimacError
from bimac.models.bundle import SHIPPED_ADAPTER
from bimac.system.release import pack
from bimac_bundle.build import build_bundle
from image_build import arm64, disk, imager, rootfs
from image_build.common import PACKAGES, PROJECT, install_program

BUILD = PROJECT / "build"
RELEASE = BUILD / "release"
# Where Raspberry Pi OS keeps the address and the key of its own archive.
PI_APT_FILES = [
    Path("/etc/apt/sources.list.d/raspi.sources"),
    Path("/usr/share/keyrings/raspberrypi-archive-keyring.pgp"),
]
TOOLS = {"mmdebstrap": "mmdebstrap", "sfdisk": "fdisk", "mkfs.vfat": "dosfstools", "mcopy": "mtools"}
TOOLS |= {"mke2fs": "e2fsprogs", "xz": "xz-utils"}


def image(options: argparse.Namespace) -> None:
    apt_files = options.apt_files or (PI_APT_FILES if options.profile == "pi" else [])
    if absent := [package for tool, package in TOOLS.items() if not shutil.which(tool)]:
        sys.exit(f"bimac: building an image needs these packages: {' '.join(absent)}")
    if unfound := [
        str(file) for file in filter(None, [*apt_files, options.release_key]) if not file.is_file()
    ]:
        sys.exit(f"bimac: cannot find {' or '.join(unfound)}; see docs/image.md")
    if os.geteuid() != 0:
        sys.exit("bimac: building an image needs root; run it with sudo")
    arm64.enable()

    root, file = BUILD / f"{options.profile}-root", BUILD / f"bimac-{options.profile}.img"
    BUILD.mkdir(exist_ok=True)
    rootfs.bootstrap(root, options.profile, apt_files)
    stage_release(with_natural_voices=options.profile == "pi")
    rootfs.furnish(root, options.profile, RELEASE, options.release_key)
    rootfs.write_boot_files(root / "boot/firmware", disk.ROOT_PARTITION)
    disk.write_disk(file, root)
    if options.profile == "pi":
        imager.publish(file, options.url)
    print(f"Built {file}.")


def release(options: argparse.Namespace) -> None:
    stage_release(with_natural_voices=False)
    file = BUILD / f"bimac-{version('bimac')}.release"
    pack(RELEASE, version("bimac"), options.key, file)
    print(f"Built {file}.")


def stage_release(*, with_natural_voices: bool) -> None:
    install_program(RELEASE / "program", rootfs.NUMPY, rootfs.PLATFORM)
    bundle = build_bundle(RELEASE / "bundle", SHIPPED_ADAPTER)
    (RELEASE / ".bundle.lock").unlink(missing_ok=True)
    if with_natural_voices and "zh" not in bundle.manifest.voices:
        sys.exit("bimac: an image for users needs the natural Chinese voice, which could not be downloaded")


def main() -> None:
    parser = argparse.ArgumentParser(prog="image_build", description=__doc__)
    commands = parser.add_subparsers(required=True)
    for_image, for_release = commands.add_parser("image"), commands.add_parser("release")
    for_image.add_argument("--profile", choices=PACKAGES["profiles"], required=True)
    for_image.add_argument("--release-key", type=Path, help="a public key whose updates the image accepts")
    for_image.add_argument("--apt-files", type=Path, nargs="+", help="more apt sources, and their keyrings")
    for_image.add_argument("--url", help="where the compressed image will be downloaded from")
    for_image.set_defaults(build=image)
    for_release.add_argument("--key", type=Path, required=True, help="the private SSH key to sign with")
    for_release.set_defaults(build=release)
    options = parser.parse_args()
    os.umask(0o022)
    try:
        options.build(options)
    except BimacError as error:
        sys.exit(f"bimac: {error}")


if __name__ == "__main__":
    main()
