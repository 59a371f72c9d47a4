"""Global memory that several runs share."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arrays, _core
from ._diagnostics import bad_input, error_of
from ._result import Masks, ends_of


class Buffer(_core.Buffer):
    """A copy of an array in global memory. A run that is given it changes it in place.

    Its elements stay approximate or undefined from one run to the next. `np.asarray(buffer)` gives a copy of
    what it holds now.
    """

    def __init__(self, array: Any) -> None:
        values, self._type = _arrays.typed_elements("a buffer", array)
        if values.size == 0 or values.ndim == 0:
            raise bad_input(
                "a buffer takes an array with at least one element, such as np.zeros(8, np.float32)"
            )
        try:
            super().__init__((values, self._type))
        except _core.Failure as failure:
            raise error_of(failure) from None
        self.shape: tuple[int, ...] = values.shape
        self._ran_without_bounds = False

    @property
    def dtype(self) -> np.dtype[Any]:
        return _arrays.numpy_type(self._type)

    @property
    def approximate(self) -> NDArray[np.bool_]:
        """The elements that stem from a divide, a root, exp or log."""
        return self._marked("approximate")

    @property
    def undefined(self) -> NDArray[np.bool_]:
        """The elements that came from unwritten UB."""
        return self._marked("undefined")

    @property
    def bounds(self) -> tuple[_arrays.Array, _arrays.Array] | None:
        """The lowest and the highest value of each element, once a run with `bounds=True` has used it."""
        bounds = self._read().bounds
        return None if bounds is None else ends_of(bounds, self._type, self.shape)

    def _marked(self, name: str) -> NDArray[np.bool_]:
        output = self._read()
        masks = Masks()
        masks.add(
            name, np.frombuffer(output.memory, np.uint8).reshape(*self.shape, -1), getattr(output, name)
        )
        mask: NDArray[np.bool_] = np.logical_or.reduce(masks[name], axis=-1)
        return mask

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> _arrays.Array:
        if copy is False:
            raise ValueError("a buffer can only be read as a copy")
        return np.asarray(_arrays.array_of(self._read().memory, self._type).reshape(self.shape), dtype)

    def __repr__(self) -> str:
        return f"<tilesim.Buffer {'x'.join(map(str, self.shape))} {self._type}>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a copy of a buffer would lose its marks; copy np.asarray(buffer) instead")
