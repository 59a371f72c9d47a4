"""The launches of C++ kernels that run while Python listens."""

import contextlib
import contextvars
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from . import _arrays, _options
from ._buffer import Buffer
from ._diagnostics import DeviceWarning, Error, bad_input
from ._result import HazardError, Result
from ._runtime import Scope

Folder = str | os.PathLike[str]

_open_lists: contextvars.ContextVar[tuple[list[Result], ...]] = contextvars.ContextVar("lists", default=())


def option_words(
    profile: str | None,
    semantics: str | None,
    saturate: bool,
    strict: bool,
    max_steps: int | None,
    record: Folder | None,
) -> list[str]:
    """The keywords, as flags of TILESIM_OPTIONS."""
    values = {
        "profile": _options.text("profile", profile),
        "semantics": _options.text("semantics", semantics),
        "max-steps": None if max_steps is None else _options.integer("max_steps", max_steps, 1, 2**60),
        "record": None if record is None else os.path.abspath(record),
    }
    flags = [
        name for name, value in {"saturate": saturate, "strict": strict}.items() if _options.flag(name, value)
    ]
    return [f"--{name}={value}" for name, value in values.items() if value] + [f"--{name}" for name in flags]


def is_memory(value: object) -> bool:
    return isinstance(value, np.ndarray | Buffer | bytearray | memoryview) or hasattr(value, "__dlpack__")


def loan_of(name: str, value: Any) -> dict[str, object]:
    """What the runtime needs to know of an array that a kernel may change in place."""
    if isinstance(value, Buffer):
        value._ran_without_bounds = True
        return {"name": name, "buffer": value._handle()}
    if not is_memory(value):
        raise bad_input(f"{name} must be an array, a tensor or a Buffer, not {type(value).__name__}")
    array = _arrays.in_place(name, value)
    return {"name": name, "address": array.ctypes.data, "bytes": array.nbytes}


@contextlib.contextmanager
def listening(scope: Scope, results: list[Result], check: bool, stacklevel: int) -> Iterator[None]:
    """Closes the scope at the end, and raises and warns as `Trace.run` does."""
    outer = _open_lists.get()
    token = _open_lists.set((*outer, results))
    try:
        yield
    except BaseException as error:
        # A test's own assertion may well have failed because of a finding.
        for result in scope.close()[0]:
            for found in result.diagnostics:
                if found.severity == "error" and hasattr(error, "add_note"):
                    error.add_note(str(found))
        raise
    finally:
        _open_lists.reset(token)
    own, fatal = scope.close()
    for each in (*outer, results):
        each += own
    if not check:
        return
    if fatal:
        raise Error(*fatal)
    if failed := [result for result in own if result.status == "fail"]:
        raise HazardError(*failed)
    for found in {str(found): found for result in own for found in result.diagnostics}.values():
        if found.severity == "warning":
            warnings.warn(DeviceWarning(found), stacklevel=stacklevel)


@contextlib.contextmanager
def launches(
    *,
    profile: str | None = None,
    arrays: Iterable[Any] = (),
    semantics: str | None = None,
    saturate: bool = False,
    strict: bool = False,
    max_steps: int | None = None,
    record: Folder | None = None,
    check: bool = True,
) -> Iterator[list[Result]]:
    """Collects the launches of libraries that your own code loads. The list gets their results at the end.

    `arrays` tells the bounds of the memory that the kernels are given. The other keywords are flags of
    TILESIM_OPTIONS, and take precedence over it. The end raises and warns as `Trace.run` does.
    """
    held = [arrays] if is_memory(arrays) else list(arrays)
    loans = [loan_of(f"arrays{index}", array) for index, array in enumerate(held)]
    words = option_words(profile, semantics, saturate, strict, max_steps, record)
    results: list[Result] = []
    with listening(Scope(words, loans, shared=True), results, check, stacklevel=5):
        yield results
