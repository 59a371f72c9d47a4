"""Makes the function of one instruction, its docstring and its stub, from its signatures."""

import inspect
import numbers
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import _arrays, _core, _options
from ._diagnostics import DeviceWarning, bad_input, diagnostic_of, error_of
from ._result import HazardError, Result

# The type and default of each keyword that is no operand or attribute.
_COMMON = {
    "dtype": ("DTypeLike | None", None),
    "semantics": ("str", "device"),
    "saturate": ("bool", False),
    "check": ("bool", True),
}


class Instruction:
    def __init__(self, forms: list[_core.Signature]) -> None:
        self.forms = forms
        self.name = forms[0].instruction.replace(".", "_")
        self.converts = forms[0].takes_result_dtype
        self.operand_names = [[operand.name for operand in form.operands] for form in forms]
        self.mask_comes_first = self.operand_names[0][0] == "mask"
        self.right_of_mx = self.operand_names[0].index("b") if "bScales" in self.operand_names[0] else None
        self.keywords: dict[str, tuple[str, object]] = {}
        for form in forms:
            self.keywords |= {attribute.name: ("str | int | None", None) for attribute in form.attributes}
            self.keywords |= {"shape": ("_Shape | None", None)} if form.takes_shape else {}
            self.keywords |= {"tile": ("Sequence[int] | None", None)} if form.takes_tile else {}
            self.keywords |= {"tmp": ("bool | None", None)} if form.takes_tmp else {}
        self.keywords |= {"mode": ("str | None", None)} if len(forms) > 1 else {}
        self.keywords |= {"src_dtype": ("DTypeLike | None", None)} if self.converts else {}
        self.keywords |= _COMMON

    def _named_operands(self, count: int, options: dict[str, Any]) -> list[Any]:
        """Takes the operands that follow the first `count` out of the keywords."""
        named = {name for names in self.operand_names for name in names if name in options}
        for names in self.operand_names:
            if set(names[count : count + len(named)]) == named:
                values = [options.pop(name) for name in names[count : count + len(named)]]
                return [value for value in values if value is not None]
        raise bad_input(f"{self.name} takes {' or '.join(map(', '.join, self.operand_names))}, each once")

    def _elements(self, values: tuple[Any, ...]) -> list[_arrays.Elements]:
        operands = [
            (_arrays.packed_down if i == self.right_of_mx else _arrays.typed_elements)(
                f"operand {i + 1}", value
            )
            for i, value in enumerate(values)
        ]
        if self.mask_comes_first and len(operands) > 1 and operands[0][0].ndim:
            mask, shape = operands[0][0], operands[1][0].shape
            if mask.dtype == bool and mask.shape != shape:
                raise bad_input(
                    f"a mask of bool must have the shape of the values, {shape}, not {mask.shape}"
                )
            if mask.dtype == bool:
                operands[0] = np.packbits(mask, axis=-1, bitorder="little"), "u8"
            elif mask.shape == shape and shape[-1] > 1 and mask.max(initial=0) == 1:
                raise bad_input(
                    "a mask of integers holds packed bits; for one value an element, use astype(bool)"
                )
        return operands

    def _settings(self, options: dict[str, Any]) -> tuple[Any, ...]:
        """The last arguments of `_core.compute`."""
        dtype = _arrays.type_name("dtype", options.pop("dtype", None))
        if self.converts and not dtype:
            raise bad_input(f"{self.name} needs the type of its result: dtype=")
        dtypes = (
            (_arrays.type_name("src_dtype", options.pop("src_dtype", None)), dtype)
            if self.converts
            else (dtype, "")
        )
        mode = _options.text("mode", options.pop("mode", None)) if len(self.forms) > 1 else ""
        tmp = options.pop("tmp", None) if "tmp" in self.keywords else None
        if not isinstance(tmp, bool | None):
            raise bad_input("tmp is True or False; tilesim lays the tile out itself")
        tile = _tile(options.pop("tile", None)) if "tile" in self.keywords else None
        shape = options.pop("shape", None)
        shape = shape.tolist() if isinstance(shape, np.ndarray) else shape
        extents = () if shape is None else shape if isinstance(shape, Iterable) else [shape]
        attributes = {
            name: _attribute_text(name, value) for name, value in options.items() if value is not None
        }
        sizes = [_options.integer("shape", extent, 1) for extent in extents]
        return mode, attributes, *dtypes, sizes, tmp, tile

    def function(self) -> Callable[..., Any]:
        plain: tuple[Any, ...] = ("", {}, "", "", [], None, None)

        def call(
            *values: Any,
            profile: str | None = None,
            semantics: str = "device",
            saturate: bool = False,
            check: bool = True,
            **options: Any,
        ) -> Any:
            if not profile:
                raise bad_input(f"{self.name} needs profile=, one of {', '.join(_core.profile_names())}")
            if options:
                values += tuple(self._named_operands(len(values), options))
            settings = self._settings(options) if options or self.converts else plain
            target = _options.target(profile, semantics, saturate)
            try:
                results, findings = _core.compute(self.name, self._elements(values), target, *settings)
            except _core.Failure as failure:
                raise error_of(failure) from None
            arrays = [
                _arrays.unpacked(_arrays.array_of(memory, dtype).reshape(extents), dtype)
                for memory, dtype, extents in results
            ]
            if findings:
                self._report(findings, arrays, profile, check)
            return arrays[0] if len(arrays) == 1 else tuple(arrays)

        call.__name__ = call.__qualname__ = self.name
        call.__module__ = "tilesim.ops"
        call.__doc__ = self._docstring()
        call.__signature__ = self._signature()  # type: ignore[attr-defined]
        return call

    def _report(self, findings: list[_core.Diagnostic], arrays: list[Any], profile: str, check: bool) -> None:
        diagnostics = [diagnostic_of(found) for found in findings]
        if check and any(found.severity == "error" for found in diagnostics):
            names = next(form.results for form in self.forms if len(form.results) == len(arrays))
            raise HazardError(Result(profile, "fail", diagnostics, dict(zip(names, arrays, strict=True))))
        for found in diagnostics:
            if found.severity != "note":
                warnings.warn(DeviceWarning(found), stacklevel=3)

    def _docstring(self) -> str:
        lines = []
        for form in self.forms:
            operands = [
                f"[{operand.name}]" if operand.is_optional else operand.name for operand in form.operands
            ]
            mode = f", mode={form.mode!r}" if form.mode else ""
            lines += [
                form.summary,
                "",
                f"    {', '.join(form.results)} = {self.name}({', '.join(operands)}{mode})",
                "",
            ]
            for attribute in form.attributes:
                default = f" The default is {attribute.fallback}." if attribute.fallback else ""
                lines.append(
                    f"{attribute.name} is {' or '.join(attribute.choices) or 'an integer'}.{default}"
                )
            lines += ["`shape` is that of the result."] if form.takes_shape else []
            lines += [
                f"On {profile} it takes {' '.join(names) or 'no type'}."
                for profile, names in form.dtypes.items()
            ]
            lines.append("")
        if self.forms[0].may_be_approximate:
            lines.append("A float result may be approximate: the vendor does not publish its bits.")
        if "tile" in self.keywords:
            lines.append("`tile` is the physical shape of the main source, which can decide the bits.")
        lines.append("`help(tilesim.ops)` describes the keywords that all instructions share.")
        return "\n".join(lines)

    def _parameters(self) -> list[tuple[str, bool]] | None:
        """Each operand and whether it is optional, if all forms agree on them."""
        if any(names != self.operand_names[0] for names in self.operand_names):
            return None
        return [(operand.name, operand.is_optional) for operand in self.forms[0].operands]

    def _signature(self) -> inspect.Signature:
        Parameter = inspect.Parameter
        operands = [
            Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=None if is_optional else Parameter.empty)
            for name, is_optional in self._parameters() or []
        ] or [Parameter("operands", Parameter.VAR_POSITIONAL)]
        keywords = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=value)
            for name, (_, value) in self.keywords.items()
        ]
        return inspect.Signature([*operands, Parameter("profile", Parameter.KEYWORD_ONLY), *keywords])

    def stub(self) -> str:
        parameters = self._parameters()
        operands = [
            f"{name}: _In{' | None = ...' if is_optional else ''}" for name, is_optional in parameters or []
        ]
        keywords = [f"{name}: {kind} = ..." for name, (kind, _) in self.keywords.items()]
        words = (
            [*operands, "*", "profile: str", *keywords]
            if parameters
            else ["*operands: _In", "profile: str", *keywords, "**named: _In"]
        )
        counts = {len(form.results) for form in self.forms}
        result = "Any" if len(counts) > 1 else "_Out" if counts == {1} else "tuple[_Out, _Out]"
        return f"def {self.name}({', '.join(words)}) -> {result}: ..."


def _tile(value: object) -> tuple[int, int] | None:
    if value is None:
        return None
    extents = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(extents, tuple | list) or len(extents) != 2:
        raise bad_input(f"tile takes a physical shape, (rows, columns), not {value!r}")
    return _options.integer("tile", extents[0], 1), _options.integer("tile", extents[1], 1)


def _attribute_text(name: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return str(value) if isinstance(value, numbers.Integral) else _options.text(name, value)


def instructions() -> list[Instruction]:
    forms: dict[str, list[_core.Signature]] = {}
    for signature in _core.signatures():
        forms.setdefault(signature.instruction, []).append(signature)
    return [Instruction(forms[name]) for name in sorted(forms)]


def stubs() -> str:
    """The text of `ops.pyi`."""
    head = """\
# This is the text of `tilesim._instruction.stubs()`, which follows the declared signatures.
from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import ArrayLike, DTypeLike, NDArray

class _Tensor(Protocol):
    def __dlpack__(self) -> Any: ...

_In = ArrayLike | _Tensor
_Out = NDArray[Any]
_Shape = int | Sequence[int]

"""
    return head + "".join(f"{instruction.stub()}\n" for instruction in instructions())
