"""Assertions for pytest."""

import numbers
import warnings
from collections.abc import Mapping
from typing import Any

from . import _arrays, _core, _options
from ._buffer import Buffer
from ._diagnostics import DeviceWarning, bad_input, diagnostic_of, error_of
from ._result import Result

__all__ = ["assert_matches"]


def _tolerance(name: str, value: object) -> float | None:
    if value is not None and not (isinstance(value, numbers.Real) and 0 <= float(value) < float("inf")):
        raise bad_input(f"{name} takes a number that is not negative, not {value!r}")
    return None if value is None else float(value)


def _pairs(got: Any, want: Any, name: str) -> list[tuple[str, Any, Any]]:
    got, want = (side.outputs if isinstance(side, Result) else side for side in (got, want))
    if not isinstance(got, Mapping) and not isinstance(want, Mapping):
        return [(name, got, want)]
    if not (isinstance(got, Mapping) and isinstance(want, Mapping) and want):
        raise bad_input("the outputs of a result are compared with a dict of arrays by name")
    if missing := [key for key in want if key not in got]:
        raise AssertionError(f"there is no output {missing[0]!r}; the outputs are {list(got)}")
    return [(str(key), got[key], want[key]) for key in want]


def _bounds(side: Any, label: str) -> tuple[_arrays.Array, ...]:
    if isinstance(side, Result):
        return side.bounds.get(label, ())
    return (side.bounds or ()) if isinstance(side, Buffer) else ()


def _lacks_bounds(side: Any) -> bool:
    return isinstance(side, Buffer) and side._ran_without_bounds


def assert_matches(
    got: Any,
    want: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    ulp: int | None = None,
    name: str = "the array",
    strict: bool = False,
) -> None:
    """Raises AssertionError, with the report of `tilesim diff`, unless the two agree.

    They are arrays, or else results or dicts of arrays. They must agree bit for bit, or a float within
    `atol + rtol * abs(want)` or within `ulp` units in the last place. With a tolerance, a wider golden is
    first rounded to the type of `got`, but `got` never to the golden's. No device computes in f64, so one of
    the two must have a narrower type. An empty golden is an error.

    If either is a result or a buffer that has bounds, the other may lie anywhere between those. Unbounded
    elements that differ give a `DeviceWarning`, and with `strict` they fail. They also fail in a buffer that
    some run has used without bounds.
    """
    __tracebackhide__ = True
    limits = _tolerance("rtol", rtol), _tolerance("atol", atol)
    steps = None if ulp is None else _options.integer("ulp", ulp, 0, 2**32)
    reports = []
    for label, one, other in _pairs(got, want, _options.text("name", name)):
        sides = _arrays.typed_elements(label, one), _arrays.typed_elements("the golden", other)
        of_got = _bounds(got, label) or _bounds(one, label)
        bounds = of_got or _bounds(want, label) or _bounds(other, label)
        ends = [_arrays.typed_elements(label, end) for end in bounds]
        try:
            found = _core.find_mismatch(*sides, ends, bool(of_got), *limits, steps, label)
        except _core.Failure as failure:
            raise error_of(failure) from None
        if found and found.severity == "warning" and any(map(_lacks_bounds, (one, other))):
            reports.append(f"{diagnostic_of(found)}\n  note: give every run on this buffer bounds=True")
        elif found and found.severity == "warning" and not strict:
            warnings.warn(DeviceWarning(diagnostic_of(found)), stacklevel=2)
        elif found:
            reports.append(str(diagnostic_of(found)))
    if reports:
        raise AssertionError("\n".join(reports))
