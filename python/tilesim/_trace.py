"""Traces of PTO IR, and how they are run."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from . import _arrays, _core, _options
from ._buffer import Buffer
from ._diagnostics import DeviceWarning, Diagnostic, Error, Findings, bad_input, diagnostic_of, error_of
from ._result import HazardError, Masks, Result, ends_of

_MOST_TEXT_BYTES = 64 << 20
_FROM_LAUNCH = {
    "block:idx": _core.FromLaunch.block_index,
    "block:num": _core.FromLaunch.block_count,
    "block:sub": _core.FromLaunch.subblock_index,
}

Inputs = Mapping[str, Any] | Mapping[int, Any] | Mapping[str | int, Any]
_Bound = dict[str, _arrays.Elements | _core.FromLaunch | Buffer]


@dataclass(frozen=True)
class Argument:
    """An argument of a kernel."""

    name: str
    kind: Literal["scalar", "memory", "tile"]
    dtype: str
    may_be_stored_to: bool


def _listed(names: object) -> Iterable[object]:
    return names if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _name(option: str, name: object) -> str:
    return str(name) if isinstance(name, int) else _options.text(option, name)


def _port(kernel: _core.Kernel, option: str, key: object) -> str:
    """An `int` is an argument's position. Text that could be a position or a tile's name is refused."""
    name = _name(option, key)
    if not name.isdigit():
        return name
    try:
        arguments = kernel.arguments()
        if isinstance(key, int) and key < len(arguments):
            return f"%{arguments[key].name}"
        kernel.require_unambiguous(name, option == "inputs")
    except _core.Failure as failure:
        raise error_of(failure) from None
    return name


def _input(key: object, value: Any) -> _arrays.Elements | _core.FromLaunch | Buffer:
    if isinstance(value, str) and value.lower() in _FROM_LAUNCH:
        return _FROM_LAUNCH[value.lower()]
    return value if isinstance(value, Buffer) else _arrays.elements(f"the input {key}", value)


def _bind(kernel: _core.Kernel, inputs: Inputs | None) -> _Bound:
    if not isinstance(inputs, Mapping | None):
        raise bad_input(f"inputs takes a dict of arrays by name, not {type(inputs).__name__}")
    return {_port(kernel, "inputs", key): _input(key, value) for key, value in (inputs or {}).items()}


def _new_run(blocks: int | None, sync: str | None, max_steps: int | None) -> _core.Run:
    run = _core.Run()
    run.states_blocks = blocks is not None
    run.blocks = 1 if blocks is None else _options.integer("blocks", blocks, 1)
    if sync is not None:
        is_manual = _options.choice("sync", sync, ("auto", "manual")) == "manual"
        run.sync = _core.Sync.manual if is_manual else _core.Sync.automatic
    if max_steps is not None:
        run.max_steps = _options.integer("max_steps", max_steps, 1, 2**60)
    return run


def _watch(names: object, stop_at: object, when: object) -> _core.Watch:
    at_nan = isinstance(stop_at, str) and stop_at.lower() == "nan"
    line = 0 if at_nan or stop_at is None else _options.integer("stop_at", stop_at, 1)
    if not isinstance(when, Mapping):
        raise bad_input(f"when takes a dict of numbers by name, not {type(when).__name__}")
    conditions = [(_options.text("when", name), str(value)) for name, value in when.items()]
    return _core.Watch([_name("watch", name) for name in _listed(names)], line, at_nan, conditions)


def _shape_of(output: _core.Output, given: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    if output.port.kind == "scalar":
        return ()
    return given.get(output.port.name) or tuple(output.extents) or (-1,)


def _result(kernel: _core.Kernel, found: _core.Result, inputs: _Bound, strict: bool) -> Result:
    diagnostics = [diagnostic_of(diagnostic) for diagnostic in found.diagnostics]
    if found.status == 2:
        raise Error(*(diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"))
    fails = found.status == 1 or (
        strict and any(diagnostic.severity == "warning" for diagnostic in diagnostics)
    )
    approximate, undefined = Masks(), Masks()
    result = Result(kernel.profile, "fail" if fails else "pass", diagnostics, {}, approximate, undefined)
    result.ub = _arrays.array_of(found.ub.memory, "u8")
    result.stopped_at = found.stopped_at
    result.unchecked = found.unchecked
    result.met_condition = found.has_met_condition
    # Memory that was given as an array comes back in that shape.
    given = {
        kernel.input(name).name: value[0].shape
        for name, value in inputs.items()
        if isinstance(value, tuple) and value[1] and kernel.input(name).kind == "memory"
    } | {kernel.input(name).name: value.shape for name, value in inputs.items() if isinstance(value, Buffer)}
    for output in found.outputs:
        name = output.port.name
        array = _arrays.array_of(output.memory, output.port.dtype).reshape(_shape_of(output, given))
        result.outputs[name] = array
        if output.never_stored:
            result.never_stored[name] = output.never_stored
        approximate.add(name, array, output.approximate)
        undefined.add(name, array, output.undefined)
        if output.bounds is not None:
            result.bounds[name] = ends_of(output.bounds, output.port.dtype, array.shape)
            result.assumptions = output.bounds.assumptions
    return result


class Trace:
    """Parsed PTO IR, from `load` or `parse`. It may be run many times, from several threads."""

    def __init__(self, text: str | bytes, name: str = "<trace>") -> None:
        if not isinstance(text, str | bytes):
            raise bad_input(f"a trace is text, not {type(text).__name__}; load takes a path")
        if not isinstance(name, str | bytes | os.PathLike):
            raise bad_input(f"the name of a trace is text, not {type(name).__name__}")
        data = text.encode(errors="replace") if isinstance(text, str) else text
        if len(data) > _MOST_TEXT_BYTES:
            raise Error(
                Diagnostic("limit", "error", f"{name} passes the limit of {_MOST_TEXT_BYTES >> 20} MiB")
            )
        self.name = name
        self._kernels: dict[tuple[_core.Target, str], _core.Kernel] = {}
        try:
            self._parsed = _core.Trace(data, os.fsencode(name))
        except _core.Failure as failure:
            raise error_of(failure) from None

    def __repr__(self) -> str:
        return f"<tilesim.Trace {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Trace, (self._parsed.text(), self.name)

    def _kernel(self, target: _core.Target, func: str | None) -> _core.Kernel:
        key = target, _options.text("func", func)
        try:
            return self._kernels.get(key) or self._kernels.setdefault(key, self._parsed.kernel(*key))
        except _core.Failure as failure:
            raise error_of(failure) from None

    def arguments(self, *, profile: str | None = None, func: str | None = None) -> list[Argument]:
        """The kernel's arguments, in order. They are the same on each profile that can run it."""
        errors = []
        for name in [profile] if profile is not None else [None, *_core.profile_names()]:
            try:
                ports = self._kernel(_options.target(name, "device", False), func).arguments()
                return [Argument(port.name, port.kind, port.dtype, port.may_be_stored_to) for port in ports]
            except Error as error:
                errors.append(error)
            except _core.Failure as failure:
                errors.append(error_of(failure))
        raise errors[min(1, len(errors) - 1)]

    def run(
        self,
        inputs: Inputs | None = None,
        *,
        profile: str | None = None,
        outputs: Iterable[str | int] | None = None,
        func: str | None = None,
        blocks: int | None = None,
        semantics: str = "device",
        saturate: bool = False,
        sync: str | None = None,
        ub_in: Any = None,
        ub_fill: int | None = None,
        max_steps: int | None = None,
        watch: Iterable[str] = (),
        stop_at: int | str | None = None,
        when: Mapping[str, int | str] | None = None,
        bounds: bool = False,
        jobs: int | None = None,
        strict: bool = False,
        check: bool = True,
    ) -> Result:
        """Runs the kernel. The keywords are the flags of `tilesim run`.

        `inputs` has an array for each pointer or tile and a number for each scalar, by name or position. They
        are never changed, but a `Buffer` is. Without `outputs`, the result has what the kernel stored to.
        A hazard raises `HazardError` unless `check` is false, and each warning is a `DeviceWarning`.
        """
        kernel = self._kernel(_options.target(profile, semantics, saturate), func)
        run = _new_run(blocks, sync, max_steps)
        run.with_results = outputs is None
        run.jobs = min(os.cpu_count() or 1, 1024) if jobs is None else _options.integer("jobs", jobs, 1, 1024)
        run.with_bounds = _options.flag("bounds", bounds)
        run.outputs = [] if outputs is None else [_port(kernel, "outputs", key) for key in _listed(outputs)]
        run.ub_fill = None if ub_fill is None else _options.integer("ub_fill", ub_fill, 0, 255)
        run.watch = _watch(watch, stop_at, {} if when is None else when)
        bound = _bind(kernel, inputs)
        ub = None if ub_in is None else _arrays.elements("ub_in", ub_in)
        if ub is not None and ub[0].dtype != np.uint8:
            raise bad_input(f"ub_in takes bytes or an array of uint8, not of {ub[0].dtype}")
        for value in bound.values():
            if isinstance(value, Buffer) and not run.with_bounds:
                value._ran_without_bounds = True
        found, printed = kernel.execute(run, bound, ub, False)
        result = _result(kernel, found, bound, strict)
        result.printed = printed
        if check and result.status == "fail":
            raise HazardError(result)
        for diagnostic in result.diagnostics:
            if diagnostic.severity == "warning":
                warnings.warn(DeviceWarning(diagnostic), stacklevel=2)
        return result

    def lint(
        self,
        inputs: Inputs | None = None,
        *,
        profile: str | None = None,
        func: str | None = None,
        blocks: int | None = None,
        semantics: str = "device",
        sync: str | None = None,
        max_steps: int | None = None,
    ) -> Findings:
        """Returns all that can be found with no more data than the scalars in `inputs`, errors too.

        Without `func` and `inputs` it looks at every function. The list also has `unchecked`.
        """
        target = _options.target(profile, semantics, False)
        has_inputs = inputs is not None and not (isinstance(inputs, Mapping) and len(inputs) == 0)
        try:
            kernels = [self._kernel(target, func)] if func or has_inputs else self._parsed.kernels(target)
        except _core.Failure as failure:
            raise error_of(failure) from None
        run = _new_run(blocks, sync, max_steps)
        results = [kernel.execute(run, _bind(kernel, inputs), None, True)[0] for kernel in kernels]
        findings = Findings(diagnostic_of(found) for result in results for found in result.diagnostics)
        findings.unchecked = list(dict.fromkeys(check for result in results for check in result.unchecked))
        return findings


def parse(text: str | bytes, name: str = "<trace>") -> Trace:
    """Parses PTO IR. Its diagnostics show `name` as their file."""
    return Trace(text, name)


def load(path: str | os.PathLike[str]) -> Trace:
    """Reads a file of PTO IR."""
    try:
        with open(os.fspath(path), "rb") as file:
            return Trace(file.read(_MOST_TEXT_BYTES + 1), os.fsdecode(path))
    except (OSError, TypeError, ValueError) as error:
        raise bad_input(f"cannot read {str(path)[:200]!r}: {getattr(error, 'strerror', error)}") from None
