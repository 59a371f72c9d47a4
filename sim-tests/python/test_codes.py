"""The 8- and 4-bit types, against ml_dtypes and against tables that are built from their definitions."""

import numpy as np
import pytest

import tilesim
from tilesim import ops

ml = pytest.importorskip("ml_dtypes")
pytestmark = pytest.mark.filterwarnings("ignore::tilesim.DeviceWarning", "ignore::RuntimeWarning")

CODES = np.arange(256, dtype=np.uint8)
HALVES = np.arange(65536, dtype=np.uint16)
SATURATE = {"saturate": True}


def convert(values, dtype, profile="a5", **options):
    rows = np.reshape(values, (-1, 256))
    parts = [
        ops.tcvt(rows[at : at + 64], dtype=dtype, profile=profile, **options)
        for at in range(0, len(rows), 64)
    ]
    return np.concatenate(parts).ravel()


def hif8_values():
    """Each row is a prefix, the stored bits of the exponent's size, and the bits of the fraction."""
    values = np.zeros(128)
    values[1:8] = 2.0 ** np.arange(-22, -15)
    values[8:16] = 1 + np.arange(8) / 8
    for prefix, stored, fraction in ((0b11, 3, 1), (0b10, 2, 2), (0b01, 1, 3), (0b001, 0, 3)):
        for sign, low, m in np.ndindex(2, 2**stored, 2**fraction):
            exponent = (2**stored + low) * (-1) ** sign
            code = ((prefix << 1 | sign) << stored | low) << fraction | m
            values[code] = 2.0**exponent * (1 + m / 2**fraction)
    return values


def rounded(sizes, values, mode):
    """The position in `sizes`, which rise, to which each magnitude rounds."""
    size = np.minimum(np.abs(np.nan_to_num(values)), sizes[-1])
    up = np.searchsorted(sizes, size)
    down = np.where(sizes[up] == size, up, up - 1)
    lead = (size - sizes[down]) - (sizes[up] - size)
    goes_up = {
        "RINT": (lead > 0) | ((lead == 0) & (up % 2 == 0)),
        "ROUND": lead >= 0,
        "FLOOR": np.signbit(values),
        "CEIL": ~np.signbit(values),
        "TRUNC": False,
    }[{"NONE": "RINT", "ODD": "RINT"}.get(mode, mode)]
    return np.where(goes_up, up, down)


def singles():
    """Every tie of a narrow type, and both its neighbours, for each exponent."""
    tops = HALVES[::8].astype(np.uint32) << 16
    return np.concatenate([tops, tops + 1, tops - 1]).view(np.float32)


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2"])
@pytest.mark.parametrize("saturate", [False, True])
def test_fp8_rounds_as_ml_dtypes_does(name, saturate):
    dtype = getattr(ml, name)
    np.testing.assert_array_equal(convert(CODES.view(dtype), "f32"), CODES.view(dtype).astype("f4"))
    values = singles()
    top = float(ml.finfo(dtype).max)
    want = (np.nan_to_num(np.clip(values, -top, top)) if saturate else values).astype(dtype)
    codes = np.where(np.isnan(want.astype("f4")), 0x7F, want.view("u1"))
    got = convert(values, dtype, saturate=saturate, rmode="TRUNC")
    assert got.dtype == dtype
    np.testing.assert_array_equal(got.view("u1"), codes)


@pytest.mark.parametrize("values", [singles(), HALVES.view(np.float16)], ids=["f32", "f16"])
def test_hif8_rounds_ties_away(values):
    table = hif8_values()
    order = np.argsort(table)
    codes = order[rounded(table[order], values.astype(float), "ROUND")]
    want = np.where(np.isnan(values), 0x80, np.where(np.signbit(values) & (codes != 0), codes | 0x80, codes))
    np.testing.assert_array_equal(convert(values, "hif8"), want)


def test_hif8_widens_exactly():
    want = np.concatenate([hif8_values(), -hif8_values()])
    want[[0x6F, 0xEF, 0x80]] = np.inf, -np.inf, np.nan
    np.testing.assert_array_equal(convert(CODES, "f32", src_dtype="hif8"), want)


@pytest.mark.parametrize("mode", ["RINT", "ROUND", "FLOOR", "CEIL", "TRUNC", "ODD", "NONE"])
def test_half_bytes_round_in_each_mode(mode):
    brains = np.concatenate([HALVES[0x3D00:0x4100], HALVES[0xBD00:0xC100], HALVES[::128]]).view(ml.bfloat16)
    values = brains.astype(float)
    for name, sizes in (("e2m1", [0, 0.5, 1, 1.5, 2, 3, 4, 6]), ("e1m2", np.arange(8) / 4)):
        want = np.where(np.isnan(values), 0, rounded(np.array(sizes), values, mode) | np.signbit(values) * 8)
        got = convert(brains, name, rmode=mode).view("u1")
        np.testing.assert_array_equal(got, want if name == "e2m1" else want[::2] | want[1::2] << 4)
    halves = HALVES[::8].view(np.float16)
    whole = np.sign(np.nan_to_num(halves)) * rounded(np.arange(10.0), halves.astype(float), mode)
    np.testing.assert_array_equal(
        convert(halves, ml.int4, "a2a3", rmode=mode).astype(int), np.clip(whole, -8, 7)
    )


def test_half_bytes_widen_exactly():
    for dtype, wide, profile in ((ml.float4_e2m1fn, "bf16", "a5"), (ml.int4, "f16", "a2a3")):
        values = (np.random.default_rng(1).permutation(CODES) % 16).view(dtype)
        np.testing.assert_array_equal(convert(values, wide, profile).astype("f4"), values.astype("f4"))
    got = ops.tcvt(np.array([0x92, 0x07], "u1"), src_dtype="e1m2", dtype="bf16", profile="a5")
    assert got.astype(float).tolist() == [0.5, -0.25, 1.75, 0]


def test_an_input_must_fit_its_type():
    trace = tilesim.parse("%y = tcvt %x : !pto.tile<1x32xf8E4M3FN> -> !pto.tile<1x32xf32>")
    assert (trace.run({"x": np.full(32, 448.0)}, profile="a5").outputs["y"] == 448).all()
    for value in (480.0, 1.1, np.inf):
        with pytest.raises(tilesim.Error, match="does not fit e4m3"):
            trace.run({"x": np.full(32, value)}, profile="a5")
    with pytest.raises(tilesim.Error, match="even length"):
        ops.tcvt(np.zeros(3, ml.float4_e2m1fn), dtype="bf16", profile="a5")
    with pytest.raises(tilesim.Error, match="does not take"):
        ops.tadd(CODES.view(ml.float8_e5m2), CODES.view(ml.float8_e5m2), profile="a5")


def test_ops_quantise_and_multiply():
    x = np.zeros((2, 32), "f4")
    x[:, :3] = [500, 1, -0.3]
    codes, scales, largest, factors = ops.tquant_mx(x, profile="a5", quantScaleAlg="nv")
    assert codes.view("u1")[:, :3].tolist() == [[0x78, 0x30, 0xA2]] * 2
    assert (scales.astype(float).tolist(), largest.tolist(), factors.tolist()) == (
        [[2], [2]],
        [[500, 500]],
        [[0.5, 0.5]],
    )
    b = np.ones((32, 16), ml.float8_e5m2)
    assert (ops.tmatmul(codes, b, profile="a5") == 256 + 0.5 - 0.15625).all()


@pytest.mark.parametrize(
    ("values", "source", "dtype", "options", "codes"),
    [
        ("1.0625 1.1875 464 465 -inf 0x1p-10 -0x1p-11", np.float32, "e4m3", {}, "38 3A 7E 7F 7F 00 80"),
        ("1.0625 1.1875 464 465 -inf 0x1p-10 -0x1p-11", np.float32, "e4m3", SATURATE, "38 3A 7E 7E FE 00 80"),
        ("1.125 1.375 61439 61440 nan", np.float32, "e5m2", {}, "3C 3E 7B 7C 7F"),
        ("1.125 1.375 61439 61440 nan", np.float32, "e5m2", SATURATE, "3C 3E 7B 7B 00"),
        (
            "1 1.0625 -14 18 0.5 40959 40960 0x1p-23 -0x1p-24",
            np.float32,
            "hif8",
            {},
            "08 09 AE 41 18 6E 6F 01 00",
        ),
        ("0.25 0.75 2.5 5 -100 nan", ml.bfloat16, "e2m1", {}, "20 64 0F"),
        ("0.25 0.75 2.5 5 -100 nan", ml.bfloat16, "e2m1", {"rmode": "ROUND"}, "21 75 0F"),
        ("0.6875 -0.0625", ml.bfloat16, "e1m2", {"rmode": "FLOOR"}, "92"),
        ("2.5 -3.5 100 -100", np.float16, "i4", {"profile": "a2a3"}, "C2 87"),
    ],
)
def test_worked_examples_of_conversions(values, source, dtype, options, codes):
    numbers = np.array([float.fromhex(x) if "x" in x else float(x) for x in values.split()], source)
    result = ops.tcvt(numbers, dtype=dtype, **{"profile": "a5"} | options).view(np.uint8)
    packed = result[::2] | result[1::2] << 4 if dtype in ("e2m1", "i4") else result
    assert packed.tobytes() == bytes.fromhex(codes)


def test_worked_example_of_widening_hif8():
    codes = np.frombuffer(bytes.fromhex("07 7E 78 60 57"), np.uint8)
    values = ops.tcvt(codes, src_dtype="hif8", dtype="f32", profile="a5")
    assert values.tolist() == [2**-16, 2**-15, 2**-12, 256, 0.0546875]


@pytest.mark.parametrize(
    ("dtype", "codes"), [("f8E4M3FN", "38 3A 7E 7F 7F D9"), ("!pto.hif8", "09 0A 62 62 6F C1")]
)
def test_a_quantised_store_gives_8_bit_floats(dtype, codes):
    acc = "!pto.tile_buf<acc, 16x16xf32, valid=1x6, blayout=col_major, slayout=row_major, fractal=1024>"
    view = f"!pto.partition_tensor_view<1x6x{dtype}>"
    text = f""".arg %acc : {acc}
.arg %y : {view}
.const %half = 0x3F000000 : i64
pto.tstore ins(%acc : {acc}, %half : i64) outs(%y : {view})"""
    sums = 2 * np.array([[1.0625, 1.1875, 464, 465, 40960, -18]], np.float32)
    result = tilesim.parse(text).run({"acc": sums}, profile="a5")
    assert result.outputs["y"].tobytes() == bytes.fromhex(codes)
    assert any("as tcvt does" in found.message for found in result.diagnostics)


def test_a_store_of_a_zz_row_stores_nothing():
    tile = "!pto.tile_buf<vec, 1x64xui8, slayout=row_major, fractal=32>"
    view = "!pto.partition_tensor_view<1x64xui8>"
    text = f".arg %t : {tile}\n.arg %y : {view}\npto.tstore ins(%t : {tile}) outs(%y : {view})"
    result = tilesim.parse(text).run({"t": CODES[:64], "y": CODES[64:128]}, profile="a5", outputs=["y"])
    assert result.outputs["y"].tobytes() == CODES[64:128].tobytes()
    assert "stores nothing" in result.diagnostics[0].message
