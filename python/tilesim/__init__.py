"""A bit-accurate simulator of kernels on the Ascend tile unit.

`load` and `parse` give a trace to run, and `ops` has one function for each instruction. `compile` and
`launches` run C++ kernels.
"""

from . import _core, ops, testing
from ._buffer import Buffer
from ._compile import Library, compile
from ._diagnostics import DeviceWarning, Diagnostic, Error
from ._launches import launches
from ._result import HazardError, Result
from ._trace import Argument, Trace, load, parse

__version__: str = _core.version()
profiles: tuple[str, ...] = tuple(_core.profile_names())

pytest_plugins = ["tilesim._pytest"]

__all__ = [
    "Argument",
    "Buffer",
    "DeviceWarning",
    "Diagnostic",
    "Error",
    "HazardError",
    "Library",
    "Result",
    "Trace",
    "compile",
    "launches",
    "load",
    "ops",
    "parse",
    "profiles",
    "testing",
]
