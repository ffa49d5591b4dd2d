"""Checks of an option's value."""

from graphfriends.model.errors import BadUsage

MAX_COUNT = 2**31 - 1


def check_choice(option: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        listed = ", ".join(repr(choice) for choice in choices)
        raise BadUsage(f"{option} must be one of {listed}, not {value!r}.")


def check_count(option: str, value: int, least: int) -> None:
    if not hasattr(value, "__index__") or not least <= value <= MAX_COUNT:
        raise BadUsage(f"{option} must be a whole number from {least} to {MAX_COUNT:,}.")
