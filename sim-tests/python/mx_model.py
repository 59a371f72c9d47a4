"""A numpy model of the MX instructions of a5, which shares no code with the simulator."""

from dataclasses import dataclass

import numpy as np
import pytest

ml_dtypes = pytest.importorskip("ml_dtypes")

FLOATS = {"f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}


def up(x, n):
    return -(-x // n) * n


def hif8_value(code):
    sign, bits = (-1.0 if code & 0x80 else 1.0), f"{code & 0x7F:07b}"
    if code == 0x80:
        return np.nan
    if code & 0x7F == 0x6F:
        return sign * np.inf
    if bits.startswith("0000"):
        return sign * 2.0 ** (int(bits, 2) - 23) if code else 0.0
    exponent, fraction = 0, bits[4:]
    for prefix, width in (("11", 3), ("10", 2), ("01", 1), ("001", 0)):
        if bits.startswith(prefix):
            rest = bits[len(prefix) :]
            exponent = int("1" + rest[1 : 1 + width], 2) * (-1 if rest[0] == "1" else 1)
            fraction = rest[1 + width :]
    return sign * 2.0**exponent * int("1" + fraction, 2) / 2 ** len(fraction)


CODES = np.arange(256, dtype=np.uint8)
with np.errstate(all="ignore"):
    VALUES = {
        "e4m3": CODES.view(ml_dtypes.float8_e4m3fn).astype(float),
        "e5m2": CODES.view(ml_dtypes.float8_e5m2).astype(float),
        "hif8": np.array([hif8_value(code) for code in range(256)]),
        "e8m0": np.append(2.0 ** (np.arange(255) - 127.0), np.nan),
        "e2m1": np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6]),
    }
SMALLEST_NORMAL = {"e4m3": 2.0**-6, "e5m2": 2.0**-14, "hif8": 2.0**-15}


def encode(y, fp4):
    """Rounds to the nearest code, with ties to the even one, and saturates."""
    table = VALUES["e2m1"] if fp4 else VALUES["e4m3"][:127]
    middles, size = (table[1:] + table[:-1]) / 2, np.abs(y.astype(float))
    low, high = np.searchsorted(middles, size, "left"), np.searchsorted(middles, size, "right")
    code = np.where(low % 2 == 0, low, high) | np.signbit(y) * (8 if fp4 else 0x80)
    return np.where(np.isnan(y), 7 if fp4 else 0x7F, code).astype(np.uint8)


def bf16_bits(x):
    return (x.view(np.uint32) >> 16).astype(np.uint16)


def quantise_groups(groups, dtype, fp4, nv):
    """Gives the codes, exponents, maxima and scalings of f32 groups that lie along the last axis."""
    with np.errstate(all="ignore"):
        m = np.abs(groups).max(-1)
        if nv:
            d = m * np.float32(1 / (6 if fp4 else 448))
            e = np.minimum(np.searchsorted(VALUES["e8m0"][:255], d.astype(float)), 254)
        else:
            e = np.maximum((m.view(np.uint32) >> 23 & 255).astype(int) - (2 if fp4 else 8), 0)
        e = np.where(np.isnan(m), 255, e)
        scaling = np.where(e == 255, np.nan, 2.0 ** (127.0 - e)).astype(np.float32)
        codes = encode(groups * scaling[..., None], fp4)
        if dtype != "f32":
            m = m.astype(np.float16) if dtype == "f16" and nv else bf16_bits(m)
            scaling = bf16_bits(scaling)
    return codes, e.astype(np.uint8), m, scaling


class Memory:
    """The bytes that are expected, and which of them may hold anything."""

    def __init__(self, before):
        self.bytes, self.free = before.copy(), np.zeros(before.size, bool)

    def put(self, address, index, values, unknown=False):
        values = np.ascontiguousarray(values)
        at = address + np.reshape(index, (-1, 1)) * values.itemsize + np.arange(values.itemsize)
        self.bytes[at] = values.reshape(-1, 1).view(np.uint8)
        self.free[at] = np.broadcast_to(unknown, values.shape).reshape(-1, 1)

    def clobber(self, address, first, end, size=1):
        self.free[address + first * size : address + end * size] = True


@dataclass
class Quant:
    """One `tquant.mx`. Shapes count elements, and the pitches are those of `exp` and of an fp8 dst."""

    layout: str
    dtype: str
    fp4: bool
    nv: bool
    rows: int
    cols: int
    r: int
    c: int
    exp_pitch: int = 32
    dst_pitch: int = 0

    def refused(self):
        half = self.dtype != "f32"
        if self.fp4 and not half:
            return True
        if self.layout in ("axis0", "interleaved"):
            return self.r % (32 if self.layout == "axis0" else 64) != 0
        if self.cols % 32:
            return True
        if self.layout == "flat" and half and self.c < self.cols:
            return self.cols % 512 == 0
        misread = self.layout == "flat" and self.dtype == "f16" and self.nv and not self.fp4
        return misread and self.r * self.cols % 4096 != 0

    def apply(self, before, at):
        ub, cols, r, c = Memory(before), self.cols, self.r, self.c
        half = self.dtype != "f32"
        size = 2 if half else 4
        if half:
            last = up(r, 128 // cols) if 128 % cols == 0 else r
            ub.bytes[at["src"] :][: last * cols * 2].reshape(last, -1)[:, 2 * c :] = 0
        x = ub.bytes[at["src"] :][: r * cols * size].view(FLOATS[self.dtype]).reshape(r, cols)
        with np.errstate(all="ignore"):
            x = x.astype(np.float32)
        pitch, nv = cols, self.nv and not (self.fp4 and self.layout == "flat")
        if self.layout == "flat":
            codes, e, m, scaling = quantise_groups(x.reshape(-1, 32), self.dtype, self.fp4, nv)
            codes = codes.reshape(r, cols)
            index = exp_index = np.arange(e.size)
        elif self.layout == "rows":
            g = up(c, 32) // 32
            x[:, c:] = 0
            codes, e, m, scaling = quantise_groups(x[:, : 32 * g].reshape(r, g, 32), self.dtype, self.fp4, nv)
            codes = codes.reshape(r, -1)[:, : 32 * g if half else c]
            i, j = np.indices(e.shape)
            index, exp_index = i * g + j, i * self.exp_pitch + j
        else:
            groups = x[:, :c].reshape(-1, 32, c).transpose(0, 2, 1).copy()
            codes, e, m, scaling = quantise_groups(groups, self.dtype, self.fp4, nv)
            codes = codes.transpose(0, 2, 1).reshape(r, c)
            j, i = np.indices(e.shape)
            index = j * cols + i
            exp_index = index if self.layout == "axis0" else j // 2 * self.exp_pitch + 2 * i + j % 2
            pitch = self.dst_pitch or cols
        if self.fp4:
            codes, pitch = codes[:, ::2] | codes[:, 1::2] << 4, cols // 2
        i, j = np.indices(codes.shape)
        ub.put(at["dst"], i * pitch + j, codes)
        ub.put(at["exp"], exp_index, e)
        ub.put(at["max"], index, m, e == 255)
        n, physical = e.size, self.rows * cols
        if self.layout == "flat" and not half and physical > 1024 and physical % 256 == r * cols % 256 == 0:
            ub.put(at["scaling"], np.arange(2 * n), scaling.repeat(2), e.repeat(2) == 255)
        else:
            ub.put(at["scaling"], index, scaling, e == 255)
            if self.layout == "flat" and not half and not nv and n > 64:
                ub.clobber(at["exp"], n, up(n, 64))
                ub.clobber(at["scaling"], n, up(n, 64), size)
        if self.layout == "flat" and not half:
            ub.clobber(at["max"], n, up(n, 2), size)
        elif self.layout == "flat" and c == cols and n > 8:
            ub.clobber(at["max"], n, up(n, 8), size)
        elif self.layout == "rows" and not half and g % 2:
            ub.clobber(at["max"], n, n + 1, size)
        elif self.layout == "rows" and half:
            ub.clobber(at["max"], 0, up(n, 16), size)
            for row in range(r if n < 8 and not self.fp4 else 0):
                ub.clobber(at["exp"] + row * self.exp_pitch, 16, 16 + 2 * g)
        elif self.layout in ("axis0", "interleaved") and self.dtype == "f16" and self.fp4 and cols % 64:
            ub.clobber(at["dst"] + physical // 2, 0, 64)
        return ub


def scale_offsets(lines, groups):
    """Gives the byte at which the cube unit wants each scale, by line and group."""
    x, g = np.indices((lines, groups))
    return x // 16 * 16 * groups + g // 2 * 32 + x % 16 * 2 + g % 2


def ordered(scales):
    out = np.zeros(scales.size, np.uint8)
    out[scale_offsets(*scales.shape)] = scales
    return out


def accumulate(start, products, group=32):
    """Adds products of shape (m, n, k) to an f32 start, and rounds once for each group."""
    acc = start
    with np.errstate(all="ignore"):
        for first in range(0, products.shape[-1], group):
            part = np.zeros(acc.shape)
            for k in range(first, min(first + group, products.shape[-1])):
                part = part + products[..., k]
            acc = (part + acc).astype(np.float32)
    return np.where(np.isnan(acc), np.uint32(0x7FFFFFFF), acc.view(np.uint32)).view(np.float32)


def lowest_bit(x):
    """Gives the exponent of the lowest set bit, and a large number where there is none."""
    x = np.where(np.isfinite(x), x, 0).astype(float)
    fraction, exponent = np.frexp(np.abs(x))
    whole = (fraction * 2.0**53).astype(np.int64)
    return np.where(x == 0, 9999, exponent - 54 + np.frexp((whole & -whole).astype(float))[1])


def exact_with(q, start, products):
    """Tells where no order of the sum rounds, given that all its terms are multiples of 2^q."""
    q = np.minimum(np.minimum(q, lowest_bit(start)), 103)
    return (q >= -126) & (np.abs(start) + np.abs(products).sum(-1) < 2.0 ** (q + 24.0))
