"""The owner's folder: settings, skills and stored data."""

from pathlib import Path

from bimac.errors import SettingsError
from bimac.settings.file import SettingsFile, fallback_settings
from bimac.settings.schema import Settings
from bimac.skills.own.folder import SkillFolder
from bimac.store import Store


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = SettingsFile(folder)
        self.skills = SkillFolder(folder / "skills")
        self.store = Store(folder)

    def usable_settings(self) -> Settings:
        """The defaults if the file has an error. Any action will then say so."""
        try:
            return self.settings.load()
        except SettingsError:
            return fallback_settings()
