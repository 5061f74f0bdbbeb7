"""Barcodes and QR codes in a photo."""

import re

import zxingcpp
from PIL import Image

SECRET = re.compile(r"(?i)\s*(?:wifi:|otpauth|bitcoin:)")


def read_codes(photo: Image.Image) -> list[str]:
    return [code.text for code in zxingcpp.read_barcodes(photo, text_mode=zxingcpp.TextMode.Plain)]
