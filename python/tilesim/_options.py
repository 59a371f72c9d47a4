"""Checks of the keyword arguments that several functions share."""

import functools
import numbers

from . import _core
from ._diagnostics import bad_input


def text(name: str, value: object) -> str:
    """A name, for which None is the empty one."""
    if value is not None and not (isinstance(value, str) and value.isprintable()):
        raise bad_input(f"{name} takes a name, not {value!r}")
    return value or ""


def integer(name: str, value: object, least: int, most: int = 2**31 - 1) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise bad_input(f"{name} takes a whole number from {least} to {most}, not {value!r}")
    return int(value)


def flag(name: str, value: object) -> bool:
    if isinstance(value, str):
        raise bad_input(f"{name} is True or False, not {value!r}")
    try:
        return bool(value)
    except ValueError:
        raise bad_input(f"{name} is True or False, not an array") from None


def choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    word = text(name, value).lower()
    if word not in choices:
        raise bad_input(f"{name} is {' or '.join(choices)}, not {value!r}")
    return word


def target(profile: object, semantics: object, saturate: object) -> _core.Target:
    return _target(text("profile", profile), text("semantics", semantics), flag("saturate", saturate))


@functools.lru_cache
def _target(profile: str, semantics: str, saturate: bool) -> _core.Target:
    return _core.Target(profile, choice("semantics", semantics, ("device", "manual")) == "manual", saturate)
