"""Arrays on their way into and out of the simulator."""

import functools
import importlib
from array import ArrayType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._diagnostics import bad_input

Array = NDArray[Any]
Elements = tuple[Array, str]
"""A dense array in the host's byte order, and tilesim's name for its type."""

_NUMPY_TYPES: dict[str, np.dtype[Any]] = {
    f"{kind}{8 * size}": np.dtype(f"{kind}{size}")
    for kind in "iuf"
    for size in (1, 2, 4, 8)
    if kind != "f" or size > 1
}
_NAMES = {dtype: name for name, dtype in _NUMPY_TYPES.items()} | {np.dtype(bool): "u8"}
_NUMPY_TYPES |= {"index": np.dtype(np.int64), "i1": np.dtype(bool)}


_ML_TYPES = {"bf16": "bfloat16", "e4m3": "float8_e4m3fn", "e5m2": "float8_e5m2", "e8m0": "float8_e8m0fnu"}
_ML_HALF_BYTES = {"e2m1x2": "float4_e2m1fn", "i4x2": "int4"}
"""ml_dtypes gives each of these a byte of its own."""
_ML_NAMES = {theirs: ours for ours, theirs in (_ML_TYPES | _ML_HALF_BYTES).items()}
_NUMPY_TYPES |= dict.fromkeys(("hif8", "e2m1x2", "e1m2x2", "i4x2"), np.dtype(np.uint8))


@functools.cache
def _ml_type(name: str) -> np.dtype[Any]:
    try:
        dtype: np.dtype[Any] = np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
    except (ImportError, AttributeError) as error:
        raise bad_input(
            f"this result is {_ML_NAMES[name]}, which numpy lacks; "
            "install ml_dtypes, as with `pip install ml_dtypes`"
        ) from error
    return dtype


def numpy_type(name: str) -> np.dtype[Any]:
    return _ml_type(_ML_TYPES[name]) if name in _ML_TYPES else _NUMPY_TYPES[name]


def unpacked(array: Array, dtype: str) -> Array:
    """A byte for each element, if the type has two in a byte and ml_dtypes has it."""
    if dtype not in _ML_HALF_BYTES:
        return array
    halves = np.stack([array & 15, array >> 4], axis=-1).reshape(*array.shape[:-1], -1)
    return halves.view(_ml_type(_ML_HALF_BYTES[dtype]))


def _codes(name: str, array: Array) -> Elements:
    dtype = _ML_NAMES[array.dtype.name]
    codes = np.asarray(array.view(np.uint8), order="C")
    if dtype not in _ML_HALF_BYTES:
        return codes, dtype
    if codes.ndim == 0 or codes.shape[-1] % 2 != 0:
        raise bad_input(f"two elements of {name} share each byte, so its rows must have an even length")
    return np.ascontiguousarray(codes[..., ::2] & 15 | codes[..., 1::2] << 4), dtype


def type_name(option: str, dtype: Any) -> str:
    """Text goes on as it is, since numpy reads `f16` and `i8` as counts of bytes."""
    if dtype is None or isinstance(dtype, str):
        return dtype or ""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    try:
        return str(np.dtype(dtype).name)
    except (TypeError, ValueError):
        raise bad_input(f"{option} takes an element type, not {dtype!r}") from None


class _Exported:
    """A tensor's DLPack capsule, in a form that numpy takes even if the tensor is bf16."""

    def __init__(self, tensor: Any) -> None:
        self.capsule = tensor.__dlpack__()
        self.is_bf16 = _core.relabel_bf16(self.capsule)
        self.__dlpack_device__ = tensor.__dlpack_device__

    def __dlpack__(self, **options: object) -> Any:
        return self.capsule


def _as_array(value: Any) -> tuple[Array, bool]:
    """Also says whether it is bf16."""
    if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        # DLPack drops the negation that torch has put off.
        exported: Any = _Exported(value.resolve_neg() if hasattr(value, "resolve_neg") else value)
        return np.from_dlpack(exported), exported.is_bf16
    if np.ma.is_masked(value):
        raise ValueError("a tile has no masked elements; fill them first")
    array = np.asarray(value)
    # numpy loads a saved bf16 array as two bytes of no type.
    return array, array.dtype.name == "bfloat16" or array.dtype == np.dtype("V2")


def _plain_bytes(value: Any) -> Array | None:
    """The contents of `bytes`, a `memoryview` of them, an `mmap` and the like, which say no type."""
    if isinstance(value, np.ndarray | np.generic | ArrayType):
        return None
    try:
        view = memoryview(value)
    except (TypeError, ValueError):
        return None
    if view.ndim != 1 or view.format.lstrip("@=<>") not in ("B", "c"):
        return None
    return np.frombuffer(view if view.c_contiguous else view.tobytes(), np.uint8)


def elements(name: str, value: Any) -> Elements:
    """It copies only what is not dense or has the other byte order. Plain bytes have no type."""
    if type(value) is np.ndarray and value.flags.c_contiguous and (known := _NAMES.get(value.dtype)):
        return value, known
    if (raw := _plain_bytes(value)) is not None:
        return raw, ""
    try:
        array, is_bf16 = _as_array(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise bad_input(f"{name} cannot be read as an array: {error}") from error
    if array.dtype.name in _ML_NAMES and not is_bf16:
        return _codes(name, array)
    if is_bf16:
        array = array.view(np.dtype(np.uint16).newbyteorder(array.dtype.byteorder))
    native = array.dtype.newbyteorder("=")
    if native not in _NAMES:
        what = f"an array of {array.dtype}" if array.ndim else repr(value)[:40]
        raise bad_input(f"{name} must be an array or a number of at most 64 bits, not {what}")
    return np.asarray(array, native, order="C"), "bf16" if is_bf16 else _NAMES[native]


def in_place(name: str, value: Any) -> Array:
    """The memory of an array or a tensor, for a kernel that may change it. It is never a copy."""
    is_tensor = hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray)
    if is_tensor and hasattr(value, "is_neg") and value.is_neg():
        raise bad_input(f"{name} is a tensor whose negation torch has put off; pass {name}.resolve_neg()")
    try:
        array = _as_array(value.detach() if is_tensor and hasattr(value, "detach") else value)[0]
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise bad_input(f"{name} cannot be passed as a pointer: {error}") from error
    # numpy takes every tensor as read-only, before its release 2.1.
    for is_wrong, cause, mend in (
        (
            not array.flags.c_contiguous,
            "its elements do not lie side by side, row by row",
            "np.ascontiguousarray",
        ),
        (not array.flags.writeable and not is_tensor, "it is read-only", "np.array"),
        (not array.flags.aligned, "its elements are not aligned", "np.array"),
        (not array.dtype.isnative, "it has the other byte order", "astype"),
        (array.dtype.hasobject, "it holds Python's objects", "astype"),
    ):
        if is_wrong:
            copy = "contiguous()" if is_tensor else mend
            raise bad_input(f"{name} cannot be passed in place, since {cause}; pass a copy, as from {copy}")
    return array


def typed_elements(name: str, value: Any) -> Elements:
    array, dtype = elements(name, value)
    if not dtype:
        raise bad_input(f"{name} is bytes, which have no type; give it one with numpy.frombuffer")
    return array, dtype


def packed_down(name: str, value: Any) -> Elements:
    """Like `typed_elements`, but two 4-bit elements of a column share a byte."""
    if not isinstance(value, np.ndarray) or _ML_NAMES.get(value.dtype.name) not in _ML_HALF_BYTES:
        return typed_elements(name, value)
    codes, dtype = _codes(f"the transpose of {name}", value.T)
    return np.ascontiguousarray(codes.T), dtype


def array_of(memory: _core.Memory, dtype: str) -> Array:
    """The array keeps the memory alive."""
    return np.frombuffer(memory, numpy_type(dtype))
