"""Failures that the owner can understand and mend. Each message is one line that names the cause."""

from bimac.language import Text


class BimacError(Exception):
    """Shown as it is, without a traceback."""


class InputError(BimacError):
    """A photo, a recording or a text is unreadable or past a limit."""


class DataError(InputError):
    """A contact or an export is refused. The phone page gives the reason in its own language."""

    def __init__(self, en: str, zh: str, field: str = "file") -> None:
        super().__init__(en)
        self.reason, self.field = Text(en, zh), field


class BundleError(BimacError):
    """The model bundle is missing, damaged or made for another version."""


class OutdatedBundleError(BundleError):
    """It is whole, but an earlier bimac built it."""


class BusyError(BimacError):
    """Another bimac is already doing this job."""


class HardwareError(BimacError):
    """A peripheral is absent or does not answer."""


class SettingsError(BimacError):
    """The settings file cannot be used."""


class StoreError(BimacError):
    """The database cannot be read or written."""
