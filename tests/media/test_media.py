import os
import subprocess
import sys

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from bimac.errors import InputError
from bimac.media.photo import full_frame, read_photo
from bimac.media.recording import read_audio
from support import pitch_of, tone, write_audio

pillow_heif.register_heif_opener()  # to write such files


def difference(photo, expected):
    assert photo.mode == "RGB"
    assert photo.width / photo.height == pytest.approx(expected.width / expected.height, abs=0.01)
    return np.abs(np.asarray(photo.resize(expected.size), float) - np.asarray(expected.convert("RGB"))).mean()


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        *[("jpg", mode) for mode in ("RGB", "L", "CMYK")],
        *[("png", mode) for mode in ("RGB", "RGBA", "L", "LA", "P")],
        *[(suffix, mode) for suffix in ("webp", "heic") for mode in ("RGB", "RGBA")],
    ],
)
def test_photo_formats(photos, tmp_path, suffix, mode):
    saved = photos["cat"].convert(mode)
    saved.save(tmp_path / f"photo.{suffix}", quality=95)
    assert difference(read_photo(tmp_path / f"photo.{suffix}"), saved) < 3


@pytest.mark.parametrize("suffix", ["jpg", "heic"])
def test_only_a_heic_loads_its_codecs(tmp_path, suffix):
    Image.new("RGB", (64, 64), "red").save(file := tmp_path / f"photo.{suffix}")
    program = (
        "import pathlib, sys; from bimac.media.photo import read_photo; "
        "print(read_photo(pathlib.Path(sys.argv[1])).size, 'pillow_heif' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, file], text=True)
    assert printed == f"(64, 64) {suffix == 'heic'}\n"


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic"])
def test_a_photo_taken_sideways_is_turned_upright(photos, tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photos["cat"].rotate(90, expand=True).save(tmp_path / f"photo.{suffix}", exif=exif.tobytes(), quality=95)
    assert difference(read_photo(tmp_path / f"photo.{suffix}"), photos["cat"]) < 3


def test_sixteen_bit_grey_keeps_its_tones(photos, tmp_path):
    grey = photos["cat"].convert("L")
    Image.fromarray(np.asarray(grey, np.uint16) * 257).save(tmp_path / "deep.png")
    assert difference(read_photo(tmp_path / "deep.png"), grey) == 0


def test_transparency_becomes_white(tmp_path):
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    assert read_photo(tmp_path / "clear.png").getpixel((0, 0)) == (255, 255, 255)


def test_fifty_megapixels(photos, tmp_path):
    photos["cat"].resize((8700, 5787)).save(tmp_path / "large.jpg")
    photo = read_photo(tmp_path / "large.jpg")
    assert (photo.width, full_frame(photo).width) == (1024, 2175)
    assert difference(photo, photos["cat"]) < 3


@pytest.mark.parametrize(
    ("mode", "size", "limit"),
    [
        ("1", (20_000, 10_000), "51 megapixels .100 megapixels for a JPEG"),
        ("LA", (6000, 5000), "25 megapixels with trans"),
    ],
)
def test_too_many_pixels_are_refused_from_the_header(tmp_path, mode, size, limit):
    file = tmp_path / "huge.png"
    Image.new(mode, size).save(file, compress_level=1)
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(InputError, match=f"limit is {limit}"):
        read_photo(file)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "heic"])
def test_a_cut_off_photo_is_refused(photos, tmp_path, suffix):
    file = tmp_path / f"photo.{suffix}"
    photos["cat"].save(file)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(InputError, match=file.name):
        read_photo(file)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_u8", 8_000, "mono"),
        ("a.wav", "pcm_s24le", 96_000, "5.1"),
        ("a.wav", "pcm_f32le", 11_025, "7.1"),
        ("a.flac", "flac", 44_100, "stereo"),
        ("a.mp3", "mp3", 22_050, "stereo"),
        ("录音 1.m4a", "aac", 48_000, "stereo"),
    ],
)
def test_recording_formats(tmp_path, name, codec, rate, layout):
    audio = read_audio(write_audio(tmp_path / name, tone(1, rate), codec, layout)).resampled(16_000)
    assert audio.seconds == pytest.approx(1, abs=0.1)
    assert pitch_of(audio) == pytest.approx(440, abs=2)
    assert np.percentile(np.abs(audio.samples), 99) == pytest.approx(0.5, abs=0.05)


def test_thirty_seconds_is_the_limit(tmp_path):
    assert read_audio(write_audio(tmp_path / "a.m4a", tone(30), "aac")).seconds == pytest.approx(30, abs=0.2)
    with pytest.raises(InputError, match="limit of 30 seconds"):
        read_audio(write_audio(tmp_path / "b.wav", tone(31)))


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_audio(tmp_path / "other.wav", tone())
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="not a readable recording"):
        read_audio(tmp_path / "list.wav")


@pytest.mark.parametrize("read", [read_photo, read_audio])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "not a regular file"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("dear diary"), "format"),
    ],
)
def test_what_is_no_media_is_named(tmp_path, read, make, cause):
    make(tmp_path / "thing")
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "thing")
