"""A bit-accurate simulator of vector kernels on the Ascend tile unit.

`load` and `parse` give a trace to run, and `ops` has one function for each instruction.
"""

from . import _core, ops, testing
from ._buffer import Buffer
from ._diagnostics import DeviceWarning, Diagnostic, Error
from ._result import HazardError, Result
from ._trace import Argument, Trace, load, parse

__version__: str = _core.version()
profiles: tuple[str, ...] = tuple(_core.profile_names())

__all__ = [
    "Argument",
    "Buffer",
    "DeviceWarning",
    "Diagnostic",
    "Error",
    "HazardError",
    "Result",
    "Trace",
    "load",
    "ops",
    "parse",
    "profiles",
    "testing",
]
