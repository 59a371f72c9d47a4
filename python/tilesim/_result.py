"""What a run gives."""

import html
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _core
from ._arrays import Array
from ._diagnostics import Diagnostic, Error


class Masks(Mapping[str, NDArray[np.bool_]]):
    """For each output, an array of its shape. One is made only when it is asked for."""

    def __init__(self) -> None:
        self._parts: dict[str, tuple[tuple[int, ...], list[slice]]] = {}

    def add(self, name: str, output: Array, byte_ranges: list[_core.Range]) -> None:
        size = output.itemsize
        self._parts[name] = (
            output.shape,
            [slice(part.begin // size, -(-part.end // size)) for part in byte_ranges],
        )

    def __getitem__(self, name: str) -> NDArray[np.bool_]:
        shape, parts = self._parts[name]
        mask = np.zeros(shape, bool)
        for part in parts:
            mask.reshape(-1)[part] = True
        return mask

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __repr__(self) -> str:
        return repr(dict(self))


def ends_of(bounds: _core.Bounds, dtype: str, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """They are read-only, because those of an exact output are that output's own memory."""
    low, high = (_arrays.array_of(end, dtype).reshape(shape) for end in (bounds.low, bounds.high))
    low.flags.writeable = high.flags.writeable = False
    return low, high


@dataclass(eq=False)
class Result:
    """The outputs and findings of one run."""

    profile: str
    status: Literal["pass", "fail"]
    diagnostics: list[Diagnostic]
    outputs: dict[str, Array] = field(default_factory=dict)
    approximate: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    """The elements of each output that stem from a divide, a root, exp or log."""
    undefined: Mapping[str, NDArray[np.bool_]] = field(default_factory=dict)
    """The elements of each output that came from unwritten UB."""
    ub: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))
    """The Unified Buffer of block 0 afterwards, or of the block that was stopped."""
    printed: list[str] = field(default_factory=list)
    """What the kernel and `watch` printed."""
    stopped_at: int | None = None
    """The line after which `stop_at` ended the run."""
    unchecked: list[str] = field(default_factory=list)
    """The checks that were not made, such as `"sync"`."""
    never_stored: dict[str, int] = field(default_factory=dict)
    """For each output that had no input, how many elements the kernel left as they were, if any."""
    met_condition: bool = True
    """False if `when` never held."""
    bounds: dict[str, tuple[Array, Array]] = field(default_factory=dict)
    """With `bounds=True`, the lowest and the highest value that a sound device gives for each element."""
    assumptions: list[str] = field(default_factory=list)
    """What those rest on."""

    def _heading(self) -> str:
        parts = [f"{self.profile}: {self.status}"]
        parts += [f"stopped after line {self.stopped_at}"] if self.stopped_at else []
        parts += [] if self.met_condition else ["the condition of when= never held"]
        parts += [f"{count} of {name} never stored" for name, count in self.never_stored.items()]
        parts += [f"not checked: {', '.join(self.unchecked)}"] if self.unchecked else []
        return "; ".join(parts)

    def _previews(self) -> Iterator[tuple[str, str]]:
        for name, array in self.outputs.items():
            shape = "x".join(map(str, array.shape))
            remark = ", approximate" if name in self.approximate and self.approximate[name].any() else ""
            title = f"{name} ({f'{shape} {array.dtype}'.strip()}{remark})"
            yield title, np.array2string(array, threshold=32, edgeitems=3, max_line_width=100)

    def __repr__(self) -> str:
        outputs = [f"{title}:\n{textwrap.indent(values, '  ')}" for title, values in self._previews()]
        return "\n".join([self._heading(), *outputs, *map(str, self.diagnostics)])

    def _repr_html_(self) -> str:
        def row(title: str, text: str) -> str:
            cell = f"<pre style='text-align:left'>{html.escape(text)}</pre>"
            return f"<tr><th>{html.escape(title)}</th><td>{cell}</td></tr>"

        rows = [row(*preview) for preview in self._previews()]
        rows += [row(found.severity, str(found)) for found in self.diagnostics]
        return f"<p><strong>{html.escape(self._heading())}</strong></p><table>{''.join(rows)}</table>"


class HazardError(Error):
    """The kernel ran and has a hazard. The command line would exit with 1."""

    def __init__(self, result: Result, *later: Result) -> None:
        """A call of C++ may have several launches that fail. `result` is the first."""
        distinct = {str(found): found for each in (result, *later) for found in each.diagnostics}
        super().__init__(*(found for found in distinct.values() if found.severity != "note"))
        self.result = result
        self._later = later

    def __reduce__(self) -> tuple[Any, ...]:
        return HazardError, (self.result, *self._later)
