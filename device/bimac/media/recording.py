"""Reading sound from the files that recorders save."""

from pathlib import Path

import av
import numpy as np

from bimac.errors import InputError
from bimac.media.audio import MAX_SECONDS, Audio
from bimac.media.files import require_file

CODEC_PADDING_SECONDS = 0.25  # MP3 and AAC lengthen a clip a little.
# No playlist formats: they would have FFmpeg open other files or addresses.
CONTAINERS = "wav,flac,mp3,mov,aac,ogg,aiff,caf,matroska"


def read_audio(file: Path) -> Audio:
    require_file(file, "recording")
    try:
        with (
            file.open("rb") as stream,
            av.open(
                stream, "r", container_options={"format_whitelist": CONTAINERS}, metadata_errors="ignore"
            ) as container,
        ):
            return _decode(container, file)
    except (av.FFmpegError, ValueError) as error:
        raise InputError(f"{file} is not a readable recording in WAV, FLAC, MP3 or M4A format") from error
    except OSError as error:
        raise InputError(f"cannot read the recording {file}: {error.strerror}") from error


def _decode(container: av.container.InputContainer, file: Path) -> Audio:
    to_float = av.AudioResampler(format="flt")
    blocks, seconds, rate = [], 0.0, 0
    for coded in container.decode(audio=0) if container.streams.audio else ():
        for frame in to_float.resample(coded):
            blocks.append(
                np.nan_to_num(frame.to_ndarray()).reshape(frame.samples, -1).clip(-1, 1).mean(axis=1)
            )
            seconds, rate = seconds + frame.samples / frame.sample_rate, frame.sample_rate
        if seconds > MAX_SECONDS + CODEC_PADDING_SECONDS:
            raise InputError(f"the recording {file} is longer than the limit of {MAX_SECONDS} seconds")
    if not blocks:
        raise InputError(f"the recording {file} holds no sound")
    return Audio(np.concatenate(blocks).astype(np.float32), rate)
