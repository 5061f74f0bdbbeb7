"""Reading a photo as phones and cameras save them."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from bimac.errors import InputError
from bimac.media.files import require_file

MAX_MEGAPIXELS = 100
# Only a JPEG can be decoded straight to a small size. Any other is held whole, and copied: twice, with alpha.
WHOLE_MEGAPIXELS, TRANSPARENT_MEGAPIXELS = 51, 25
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
WORKING_SIDE = 1024  # twice what the model looks at
FRAME_SIDE, LEAST_FRAME_SIDE = 2304, 2000  # enough for a page of small print
FRAME = "full frame"

Image.MAX_IMAGE_PIXELS = None  # `read_photo` has its own limit, and a plainer message.


def read_photo(file: Path) -> Image.Image:
    """Upright 8-bit RGB, as `with_frame` leaves it."""
    return with_frame(_decoded(file)).copy()  # A plain image, whatever kind of file it was.


def _decoded(file: Path) -> Image.Image:
    require_file(file, "photo")
    try:
        with Image.open(file, formats=_formats_for(file)) as image:
            _check_size(image, file)
            width, height = (max(1, side * LEAST_FRAME_SIDE // max(image.size)) for side in image.size)
            image.draft(None, (width, height))  # A JPEG then decodes straight to a small size.
            ImageOps.exif_transpose(image, in_place=True)
            return _as_small_rgb(image)
    except UnidentifiedImageError as error:
        raise InputError(f"{file} is not a photo in JPEG, PNG, WebP or HEIC format") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"cannot read the photo {file}: {' '.join(str(error).split())}") from error


def _formats_for(file: Path) -> tuple[str, ...]:
    """HEIC's codecs take 4 MB, so they wait for a file that may be one."""
    with file.open("rb") as stream:
        if stream.read(8)[4:] != b"ftyp":
            return FORMATS
    from pillow_heif import register_heif_opener

    register_heif_opener()
    return ("HEIF", *FORMATS)


def with_frame(frame: Image.Image) -> Image.Image:
    """Shrinks it in place to the working size. A larger frame goes along in its `info`, as a JPEG."""
    if max(frame.size) <= WORKING_SIDE:
        return frame
    frame.load()  # Or a JPEG would be decoded straight to a small size.
    frame.info = {}
    frame.thumbnail((FRAME_SIDE, FRAME_SIDE), Image.Resampling.LANCZOS)
    frame.info[FRAME] = as_jpeg(frame, quality=92)
    frame.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.LANCZOS)
    return frame


def full_frame(photo: Image.Image) -> Image.Image:
    """As large as it was kept, for reading."""
    return Image.open(io.BytesIO(photo.info[FRAME])) if FRAME in photo.info else photo


def as_jpeg(photo: Image.Image, quality: int = 85) -> bytes:
    """Pixels only: where and when a photo was taken never leaves with it."""
    buffer, bare = io.BytesIO(), photo.copy() if photo.info else photo
    bare.info = {}
    bare.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _check_size(image: Image.Image, file: Path) -> None:
    if image.format in ("JPEG", "MPO"):
        megapixels, case = MAX_MEGAPIXELS, ""
    elif image.has_transparency_data:
        megapixels, case = TRANSPARENT_MEGAPIXELS, " with transparency"
    else:
        megapixels, case = WHOLE_MEGAPIXELS, f" ({MAX_MEGAPIXELS} megapixels for a JPEG)"
    if image.width * image.height > megapixels * 1_000_000:
        raise InputError(
            f"the photo {file} is {image.width} by {image.height} pixels; "
            f"the limit is {megapixels} megapixels{case}"
        )


def _as_small_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))  # Pillow would clip it to white.
    if image.mode != (mode := "RGBA" if image.has_transparency_data else "RGB"):
        image = image.convert(mode)
    image.thumbnail((FRAME_SIDE, FRAME_SIDE), Image.Resampling.LANCZOS)
    if image.mode == "RGB":
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
