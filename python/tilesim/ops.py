"""One function for each instruction that computes, with the device's bits.

    index = tilesim.ops.tcolargmax(x, profile="a2a3")
    half = tilesim.ops.tcvt(x, dtype="f16", rmode="ROUND", profile="a5")
    product = tilesim.ops.tmatmul(a, b, profile="a5")

Operands are arrays of one or two dimensions, or numbers. Attributes have their names from PTO IR. These
keywords are shared:

profile     The chip. There is no default.
dtype       The type to compute in, if it is not that of the main operand. For tcvt it is the result's, and
            `src_dtype` the source's.
mode        The form of an instruction that has several, where the operands leave it open.
tile        The physical shape of the main source, (rows, columns), of which the array is the valid region.
            By default the tile is as small as may be. To match a kernel, give that kernel's: on a2a3 the
            shape decides the order of trowsum and trowmax, and so their bits, for an f32 tile of 64x128,
            32x256, 16x512 or 8x1024 that is all valid. It also decides what the flat indices of tgather
            count, how tcvt treats an infinity, and whether several quirks apply.
tmp         Whether to use the form with a tmp, where there is one with and one without.
semantics   "device", or "manual" for what the ISA manual says.
saturate    Whether the core is in its saturating mode.
check       If false, a hazard is a DeviceWarning instead of a HazardError.
"""

from ._instruction import instructions as _instructions

_functions = {instruction.name: instruction.function() for instruction in _instructions()}
globals().update(_functions)
__all__ = list(_functions)
