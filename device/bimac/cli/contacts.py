import sys
from argparse import Namespace

from bimac.errors import InputError
from bimac.media.files import require_file
from bimac.settings import home_folder
from bimac.settings.file import SettingsFile
from bimac.store import Store
from bimac.store.contact_files import MAX_MEGABYTES, read_contacts

MOST_PROBLEMS = 20


def main(options: Namespace) -> None:
    contacts = Store(home_folder()).contacts
    region = SettingsFile(home_folder()).readable().region
    for file in options.files:
        require_file(file, "contacts file")
        try:
            with file.open("rb") as stream:
                imported = read_contacts(stream.read(MAX_MEGABYTES * 1_000_000 + 1), region)
        except (InputError, OSError) as error:
            raise InputError(f"{file}: {error}") from error
        added = contacts.import_all(imported.contacts)
        for problem in imported.problems[:MOST_PROBLEMS]:
            print(f"Left out: {problem.en}", file=sys.stderr)
        if (more := len(imported.problems) - MOST_PROBLEMS) > 0:
            print(f"Left out: {more} more.", file=sys.stderr)
        counts = f"Imported {imported.people}; skipped {imported.skipped} with no name or address."
        print(f"{counts} New numbers and addresses: {added}.", file=sys.stderr)
    for contact in sorted(contacts.where(), key=lambda contact: (contact.name, contact.address)):
        print(contact.name, contact.address, sep="\t")
