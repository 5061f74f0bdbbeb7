import sys
from argparse import Namespace

from bimac.errors import InputError
from bimac.media.files import require_file
from bimac.settings import home_folder
from bimac.store import Store
from bimac.store.contact_files import MAX_MEGABYTES, read_contacts


def main(options: Namespace) -> None:
    contacts = Store(home_folder()).contacts
    for file in options.files:
        require_file(file, "contacts file")
        try:
            with file.open("rb") as stream:
                imported = read_contacts(stream.read(MAX_MEGABYTES * 1_000_000 + 1))
        except (InputError, OSError) as error:
            raise InputError(f"{file}: {error}") from error
        contacts.add_all(imported.contacts)
        print(
            f"Imported {imported.people}; skipped {imported.skipped} with no name or address.",
            file=sys.stderr,
        )
    for contact in sorted(contacts.where(), key=lambda contact: (contact.name, contact.address)):
        print(contact.name, contact.address, sep="\t")
