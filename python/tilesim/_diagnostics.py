"""Findings, and the exceptions and warnings that carry them."""

from dataclasses import dataclass, field
from typing import Literal

from . import _core

# The library says what would mend a finding. This says it in Python.
_CORES = ("cube", "vec0", "vec1")
_ADVICE = {
    "data": "give it an array: inputs={{{0!r}: array}}",
    "number": "give it a number: inputs={{{0!r}: number}}",
    "function": "name one with func=",
    "profile": "choose one with profile=",
    "blocks": "say how many there are with blocks=",
    "max_steps": "if the kernel really is this long, raise the limit with max_steps=",
    "conversion": "if that change is meant, convert the array first, with astype({1})",
    "reference": "the bounds are for a device that runs this kernel; "
    "a reference that rounds in other places needs rtol=, atol= or ulp= too",
}


@dataclass(frozen=True)
class Diagnostic:
    """One finding. Its `id` is stable across releases, and its wording is not."""

    id: str
    severity: Literal["error", "warning", "note"]
    message: str
    file: str = ""
    line: int = 0
    column: int = 0
    notes: list[str] = field(default_factory=list)
    count: int = 1
    iteration: dict[str, int | str] = field(default_factory=dict)
    _text: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        return self._text or f"{self.severity}: {self.message} [{self.id}]"


def _numpy_name(dtype: str) -> str:
    kind = {"f": "float", "i": "int", "u": "uint"}.get(dtype[:1])
    return f"np.{kind}{dtype[1:]}" if kind else "ml_dtypes.bfloat16"


def diagnostic_of(found: _core.Diagnostic) -> Diagnostic:
    advice = (
        [_ADVICE[found.remedy].format(found.subject, _numpy_name(found.subject))]
        if found.remedy in _ADVICE
        else []
    )
    text = "\n  note: ".join([str(found).removeprefix("tilesim: ").rstrip("\n"), *advice])
    place = (found.file, found.line, found.column)
    return Diagnostic(
        found.id,
        found.severity,
        found.message,
        *place,
        found.notes + advice,
        found.count,
        dict(
            ("core", _CORES[value]) if name == "@core" else (name, value) for name, value in found.iteration
        ),
        text,
    )


class Error(Exception):
    """The input is wrong, or uses something that is not modelled. The command line would exit with 2."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class DeviceWarning(UserWarning):
    """On this data the device departs from the manual or from numpy, or an assumption decides the result."""

    @property
    def diagnostic(self) -> Diagnostic:
        found: Diagnostic = self.args[0]
        return found


class Findings(list[Diagnostic]):
    """What `lint` found."""

    unchecked: list[str]
    """The checks that it could not make, as in `Result.unchecked`."""


def bad_input(message: str) -> Error:
    return Error(Diagnostic("bad-input", "error", message))


def error_of(failure: _core.Failure) -> Error:
    return Error(diagnostic_of(failure.args[0]))
