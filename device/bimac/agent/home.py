"""The owner's folder: settings, skills and stored data."""

from contextlib import suppress
from pathlib import Path

from bimac.errors import StoreError
from bimac.settings.file import SettingsFile
from bimac.skills.own.folder import SkillFolder
from bimac.store import Store

# Among more, almost any sound is some name, and leaning toward them would spoil other words.
MOST_CONTACTS = 2000


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.settings = SettingsFile(folder)
        self.skills = SkillFolder(folder / "skills")
        self.store = Store(folder)

    def names(self) -> tuple[str, ...]:
        """Of the owner's skills, outputs, routines, lists, timers and contacts."""
        names = [skill.name for skill in self.skills.current().skills]
        for name, output in self.settings.usable().outputs.items():
            names += [name, *output.names]
        with suppress(StoreError):
            names += [routine.name for routine in self.store.routines.where()]
            names += [*self.store.lists.by_name(), *(timer.label for timer in self.store.timers.where())]
            is_crowded = self.store.contacts.count() > MOST_CONTACTS
            for contact in self.store.contacts.where(
                "nickname != ''" if is_crowded else "1", limit=MOST_CONTACTS
            ):
                names += [*contact.name.split(), *contact.nickname.split(",")]
        return tuple(filter(None, dict.fromkeys(name.replace("_", " ").strip() for name in names)))
