"""Words and numbers for people. The dashboard and the command line import this: keep it light."""

from typing import Any

#: Where people are shown another word than the API's.
STATUS_WORDS = {"approximated": "pending"}


def status_word(status: str) -> str:
    return STATUS_WORDS.get(status, status)


def exact(value: Any) -> str:
    """With every digit, and none that was not typed, so that it reads back as the same value."""
    if value is None:
        return ""
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
