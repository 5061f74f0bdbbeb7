"""Export, restore and wipe: the jobs that take in the whole of a home."""
