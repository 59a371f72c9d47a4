"""The runtime of C++ kernels, which the package carries and loads through ctypes."""

import ctypes
import functools
import json
import os
from pathlib import Path
from typing import Any

from . import _core
from ._diagnostics import Diagnostic, Error, bad_input
from ._result import Result

HOME = Path(_core.__file__).parent / "cxx"
"""It holds `tilesim-c++` and the runtime."""
_LIBRARY = "libtilesim_runtime.so"


@functools.cache
def library() -> ctypes.CDLL:
    """A kernel's library that is loaded later shares this one. If one came first, this is its runtime."""
    try:
        loaded = ctypes.CDLL(_LIBRARY, os.RTLD_NOLOAD | os.RTLD_NOW)
    except OSError:
        try:
            loaded = ctypes.CDLL(str(HOME / _LIBRARY))
        except OSError as error:
            raise bad_input(f"cannot load the runtime of C++ kernels: {error}") from None
    if hasattr(loaded, "tilesim_release"):
        loaded.tilesim_release.restype = loaded.tilesim_request.restype = ctypes.c_char_p
        if loaded.tilesim_release().decode() == _core.version():
            return loaded
    raise bad_input(
        f"a library that is loaded was built by another release; build it with {HOME}/tilesim-c++"
    )


def _diagnostic(entry: dict[str, Any]) -> Diagnostic:
    return Diagnostic(
        entry["id"],
        entry["severity"],
        entry["message"],
        entry["file"] or "",
        entry["line"] or 0,
        entry["column"] or 0,
        entry["notes"],
        entry["count"],
        entry["iteration"] or {},
        entry["text"].removeprefix("tilesim: ").rstrip("\n"),
    )


def _request(**request: object) -> dict[str, Any]:
    answer: dict[str, Any] = json.loads(library().tilesim_request(json.dumps(request).encode()))
    if "refusal" in answer:
        raise Error(*map(_diagnostic, answer["refusal"]["diagnostics"]))
    return answer


class Scope:
    """While it is open, this thread's launches report to it, and neither print nor set the exit code."""

    def __init__(self, options: list[str] | None, arrays: list[dict[str, object]], *, shared: bool) -> None:
        """Without `options`, TILESIM_OPTIONS holds. A shared scope also serves the threads that have none."""
        answer = _request(options=options, arrays=arrays, shared=shared)
        self._handle: int = answer["scope"]
        self.addresses: list[int] = answer["addresses"]
        self.profile: str = answer["profile"]

    def close(self) -> tuple[list[Result], list[Diagnostic]]:
        """Returns the results, and the findings of those for which the command line would exit with 2."""
        answer = _request(scope=self._handle)
        results, fatal = [], []
        for run in answer["runs"]:
            found = list(map(_diagnostic, run["diagnostics"]))
            result = Result(run["profile"], "pass" if run["status"] == "pass" else "fail", found)
            result.unchecked = run.get("unchecked", [])
            result.stopped_at = (run.get("stopped") or {}).get("line")
            results.append(result)
            fatal += [each for each in found if each.severity != "note" and run["status"] == "invalid"]
        if answer["has_failed_child"]:
            fatal += bad_input("a launch failed in a forked process, which printed why to stderr").diagnostics
        return results, fatal
