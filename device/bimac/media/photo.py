"""Reading a photo as phones and cameras save them."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from bimac.errors import InputError
from bimac.media.files import require_file

MAX_MEGAPIXELS = 100
# Only a JPEG can be decoded straight to a small size. Any other is held whole, and copied: twice, with alpha.
WHOLE_MEGAPIXELS, TRANSPARENT_MEGAPIXELS = 51, 25
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "GIF", "BMP", "TIFF")
WORKING_SIDE = 1024  # twice what the model looks at

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # `read_photo` has its own limit, and a plainer message.


def read_photo(file: Path) -> Image.Image:
    """Upright 8-bit RGB, no larger than is useful."""
    require_file(file, "photo")
    try:
        with Image.open(file, formats=FORMATS) as image:
            _check_size(image, file)
            image.draft(None, (WORKING_SIDE, WORKING_SIDE))  # A JPEG then decodes straight to a small size.
            ImageOps.exif_transpose(image, in_place=True)
            return _as_small_rgb(image)
    except UnidentifiedImageError as error:
        raise InputError(f"{file} is not a photo in JPEG, PNG, WebP or HEIC format") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"cannot read the photo {file}: {' '.join(str(error).split())}") from error


def as_jpeg(photo: Image.Image) -> bytes:
    """Pixels only: where and when a photo was taken never leaves with it."""
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(photo)).save(buffer, "JPEG", quality=85)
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
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.LANCZOS)
    if image.mode == "RGB":
        return image
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
