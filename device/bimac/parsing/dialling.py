"""One form for a phone number, however it was written."""

import re

import phonenumbers

from bimac.language import Language
from bimac.parsing.recipients import is_possible, usual_country

COUNTRIES = {"us": "US", "uk": "GB", "cn": "CN"}
FULL_DIGITS = 10  # With fewer, it is a short code, or lacks its area code.
TAIL_DIGITS = 8


def international(number: str, region: str) -> str:
    """As +447700900111, if the number or the owner's `region` says which country it is in. Else as it is."""
    country = COUNTRIES.get(region) or ("GB" if number.startswith("00") else None)
    try:
        parsed = phonenumbers.parse(number, country)
    except phonenumbers.NumberParseException:
        return number
    is_whole = (
        phonenumbers.is_possible_number_with_reason(parsed) == phonenumbers.ValidationResult.IS_POSSIBLE
    )
    if not is_whole or len(number) < FULL_DIGITS:
        return number
    return phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.E164)


def can_be_dialled(number: str, region: str, language: Language) -> bool:
    return is_possible(number, COUNTRIES.get(region, usual_country(number, language)))


def tail(address: str) -> str:
    """What every way of writing a number ends in. An email address has only one way."""
    return address[-TAIL_DIGITS:] if re.fullmatch(r"\+?\d+", address) else address


def is_same_address(first: str, second: str) -> bool:
    """One of two numbers may lack its country."""
    if first == second or tail(first) != tail(second):
        return first == second
    match = phonenumbers.is_number_match(international(first, ""), international(second, ""))
    return match >= phonenumbers.MatchType.NSN_MATCH
