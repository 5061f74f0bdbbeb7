"""From words to steps: the adapter chooses a functional token, and points at its arguments."""
