"""C++ kernels as libraries that Python can call."""

import contextlib
import ctypes
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from . import _options, _runtime
from ._diagnostics import Diagnostic, Error, bad_input
from ._launches import Folder, is_memory, listening, loan_of, option_words
from ._result import Result

_MOST_FLOATS = 8
_MOST_INTEGERS = 32


def _bits_of(position: int, value: Any) -> tuple[bool, int]:
    """Whether a scalar goes in a register for floats, and its bits there."""
    if value is None:
        return False, 0
    if isinstance(value, ctypes.c_void_p):
        return False, value.value or 0
    if isinstance(value, ctypes._SimpleCData) and isinstance(value.value, int | float):
        value = np.ctypeslib.as_array(value)[()]
    if isinstance(value, int | np.integer | np.bool_):
        return False, _options.integer(f"argument {position}", int(value), -(2**63), 2**64 - 1) % 2**64
    if isinstance(value, np.generic) and value.dtype.name in ("float16", "bfloat16", "float32", "float64"):
        # A 16-bit float is a class round an integer.
        return value.itemsize > 2, int.from_bytes(value.tobytes(), "little")
    if isinstance(value, float):
        raise bad_input(f"argument {position} is a float of no size; give it one, as in np.float32({value})")
    raise bad_input(f"argument {position} must be an array, a number or None, not {type(value).__name__}")


class Library:
    """What `compile` gives. Each `extern "C"` function is an attribute."""

    def __init__(self, path: Path, options: list[str]) -> None:
        _runtime.library()
        try:
            self._loaded = ctypes.CDLL(str(path))
        except OSError as error:
            raise bad_input(f"the kernels compile, but do not load: {error}") from None
        self._path = path
        self._options = options

    def __fspath__(self) -> str:
        return str(self._path)

    def __repr__(self) -> str:
        return f"<tilesim.Library {self._path}>"

    def __getattr__(self, name: str) -> Callable[..., list[Result]]:
        if name.startswith("__") or not hasattr(self._loaded, name):
            raise AttributeError(f'the library has no function {name}; is it declared extern "C"?')
        address = ctypes.cast(self._loaded[name], ctypes.c_void_p)

        def call(*arguments: Any, check: bool = True) -> list[Result]:
            """Returns a result for each launch. It raises and warns as `Trace.run` does."""
            loans = [loan_of(f"arg{i}", value) for i, value in enumerate(arguments) if is_memory(value)]
            values = [None if is_memory(value) else _bits_of(i, value) for i, value in enumerate(arguments)]
            floats = [value[1] for value in values if value and value[0]]
            if len(floats) > _MOST_FLOATS or len(values) - len(floats) > _MOST_INTEGERS:
                raise bad_input(
                    f"a call takes at most {_MOST_FLOATS} floats and {_MOST_INTEGERS} other arguments"
                )
            scope = _runtime.Scope(self._options, loans, shared=False)
            results: list[Result] = []
            with listening(scope, results, check, stacklevel=4):
                pointers = iter(scope.addresses)
                integers = [
                    value[1] if value else next(pointers) for value in values if not (value and value[0])
                ]
                _runtime.library().tilesim_call(
                    address,
                    (ctypes.c_uint64 * _MOST_FLOATS)(*floats),
                    (ctypes.c_uint64 * _MOST_INTEGERS)(*integers),
                )
            return results

        call.__name__ = name
        return call


def _run_compiler(*words: str | Path) -> None:
    try:
        done = subprocess.run(
            [_runtime.HOME / "tilesim-c++", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise bad_input(f"cannot start tilesim-c++: {error}") from None
    if done.returncode != 0:
        raise Error(Diagnostic("syntax", "error", f"the kernels do not compile:\n{done.stderr.rstrip()}"))
    sys.stderr.write(done.stderr)


def _inputs_in(rules: Path) -> list[str]:
    """The files that a rule for make depends on."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(rules.read_bytes()).replace("\\\n", " "))
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words if not word.endswith(":")]


def _digest(files: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(hashlib.sha256(Path(file).read_bytes()).digest())
    return digest.hexdigest()[:24]


def _build(sources: list[str], flags: list[str], folder: Path) -> Path:
    """A library is named by the digest of its inputs, so the loader never takes an older one."""
    inputs_file = folder / "inputs.json"
    with contextlib.suppress(OSError, ValueError):
        if (library := folder / f"{_digest(json.loads(inputs_file.read_text()))}.so").exists():
            return library
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        work, start = Path(name), time.time()
        # Objects and libraries among the flags are for the last step.
        linked = [flag for flag in flags if flag.endswith((".o", ".a", ".so")) and os.path.isfile(flag)]
        inputs, objects = [*linked], [work / f"{index}.o" for index in range(len(sources))]
        for source, target in zip(sources, objects, strict=True):
            own = [flag for flag in flags if flag not in linked]
            _run_compiler(
                "-fPIC", *own, "-c", source, "-o", target, "-MD", "-MT", "object", "-MF", work / "rules"
            )
            inputs += _inputs_in(work / "rules")
        _run_compiler("-shared", "-Wl,-Bsymbolic", *objects, *flags, "-o", work / "library.so")
        # A file that changed meanwhile may not be the one that was compiled.
        is_settled = all(
            os.stat(file).st_mtime <= start or os.stat(file).st_mtime > time.time() for file in inputs
        )
        library = (work / "library.so").replace(folder / f"{_digest(inputs) if is_settled else work.name}.so")
        (work / "inputs").write_text(json.dumps(inputs))
        (work / "inputs").replace(inputs_file)
    return library


def _stamp(command: str) -> object:
    path = shutil.which(command)
    return path and (os.path.realpath(path), os.stat(path).st_mtime_ns)


def compile(
    sources: Folder | Iterable[Folder],
    *,
    profile: str | None = None,
    flags: str | Iterable[str] = (),
    semantics: str | None = None,
    saturate: bool = False,
    strict: bool = False,
    max_steps: int | None = None,
    record: Folder | None = None,
) -> Library:
    """Builds C++ files with `tilesim-c++` and these `flags`, unless that was done before, and loads them.

    `profile` defines the chip's macros, and is the chip on which the calls run. The other keywords are
    flags of TILESIM_OPTIONS, and take precedence over it.
    """
    try:
        files = [
            os.fspath(file) for file in ([sources] if isinstance(sources, str | os.PathLike) else sources)
        ]
        words = shlex.split(flags) if isinstance(flags, str) else [os.fspath(flag) for flag in flags]
    except (TypeError, ValueError) as error:
        raise bad_input(f"compile takes the names of files, and flags as text: {error}") from None
    if missing := [file for file in files if not os.path.isfile(file)] or ([] if files else ["a source"]):
        raise bad_input(f"cannot find {missing[0]}")
    options = option_words(profile, semantics, saturate, strict, max_steps, record)
    # That checks the options, and gives the profile's proper name.
    (scope := _runtime.Scope(options, [], shared=False)).close()
    if profile:
        words.append(f"--cce-aicore-arch={scope.profile}")
    compiler = os.environ.get("TILESIM_CXX", "").strip() or "c++"
    tools = [compiler, *map(_stamp, [compiler.split()[0], str(_runtime.HOME / "tilesim-c++")])]
    paths = [os.environ.get(name) for name in ("CPATH", "CPLUS_INCLUDE_PATH")]
    key = hashlib.sha256(json.dumps([tools, paths, os.getcwd(), files, words]).encode()).hexdigest()[:24]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "tilesim"
    try:
        return Library(_build(files, words, cache / key), options)
    except OSError as error:
        raise bad_input(f"cannot build in {cache}, which XDG_CACHE_HOME can move: {error}") from None
