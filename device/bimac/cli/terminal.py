"""Asking whoever sits at the terminal."""

import sys

YES = {"y", "yes", "是", "好", "确认"}


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def typed(prompt: str) -> str | None:
    """None without a terminal."""
    if not has_terminal():
        return None
    print(prompt, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def agrees(question: str) -> bool:
    return (typed(f"{question} [y/N]") or "").lower() in YES
