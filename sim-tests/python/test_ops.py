"""`ops` as a script calls it. The expected values come from numpy or from the hardware facts."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import tilesim
from tilesim import _instruction, ops

X = np.random.default_rng(1).standard_normal((5, 21)).astype(np.float32)
COLUMN, ROW = X[:, 0], X[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("profile", ["a2a3", "a5"])
@pytest.mark.parametrize(
    ("name", "operands", "options", "want"),
    [
        ("tcolargmax", [X], {}, X.argmax(0)),
        ("trowargmin", [X], {}, X.argmin(1)),
        ("trowmax", [X], {}, X.max(1)),
        ("tadd", [ROW, ROW], {}, ROW + ROW),
        ("tmuls", [X], {"scalar": 0.1}, X * np.float32(0.1)),
        ("tdivs", [1, X], {}, 1 / X),
        ("tdivs", [X, 3], {}, X / np.float32(3)),
        ("trowexpandsub", [X, COLUMN], {}, X - COLUMN[:, None]),
        ("trowexpandsub", [X, COLUMN[:, None]], {}, X - COLUMN[:, None]),
        ("tcolexpandmul", [X, ROW], {}, X * ROW),
        ("trowexpand", [COLUMN], {"shape": (5, 3)}, np.repeat(COLUMN[:, None], 3, 1)),
        ("ttrans", [X], {}, X.T),
        ("tconcat", [X[:, :8], X], {}, np.hstack([X[:, :8], X])),
        ("textract", [X, 1, 8], {}, X[1:, 8:]),
        ("tsel", [X > 0, X, -X], {}, abs(X)),
        ("tcmps", [X, 0], {"cmpMode": "gt"}, np.packbits(X[:, :16] > 0, axis=1, bitorder="little")),
        ("tgather", [ROW, [3, 1, 20]], {}, ROW[[3, 1, 20]]),
        ("tgather", [X[:, :16]], {"maskPattern": "P1010"}, X[:, 1:16:2]),
        ("mgather", [X[:, :16], [4, 0]], {}, X[[4, 0], :16]),
        ("tci", [3], {"shape": 10}, np.arange(3, 13)),
        ("ttri", [0], {"shape": (3, 4)}, np.tri(3, 4)),
        ("texpands", [1.5], {"shape": (2, 3), "dtype": np.float16}, np.full((2, 3), 1.5)),
        ("taxpy", [X, 2, X], {}, X + X * 2),
        ("tcvt", [X], {"dtype": "f16", "rmode": "RINT"}, X.astype(np.float16)),
        ("tcvt", [[0.5, 2.5, -0.5]], {"dtype": np.int32, "rmode": "ROUND"}, np.array([1, 3, -1])),
    ],
)
def test_ordinary_data(name, operands, options, want, profile):
    got = getattr(ops, name)(*operands, **options, profile=profile)
    np.testing.assert_array_equal(got[:, :2] if name == "tcmps" else got, want)
    assert name == "tcmps" or got.shape == want.shape


def test_values_with_indices():
    values, indices = ops.tcolargmax(X, mode="value-index", profile="a5")
    assert (values.tolist(), indices.tolist()) == (X.max(0).tolist(), X.argmax(0).tolist())


def test_a_quirk_is_a_warning_at_the_callers_line():
    x = np.zeros((2050, 1), np.float16)
    x[2049] = 1
    with pytest.warns(tilesim.DeviceWarning, match="index-rounded") as caught:
        assert ops.tcolargmax(x, profile="a2a3") == [2050]
    assert (caught[0].filename, caught[0].message.diagnostic.id) == (__file__, "index-rounded")
    assert ops.tcolargmax(x, profile="a5") == [2049]


@pytest.mark.parametrize("shape", [(1000, 1000), (3, 70000), (70000, 3), (50000, 70000)])
@pytest.mark.parametrize("name", ["tcolargmax", "tabs", "trowsum"])
def test_the_size_that_a_refusal_names_fits(name, shape):
    function = getattr(ops, name)
    with pytest.raises(tilesim.Error, match="does not fit the 192 KiB UB") as caught:
        function(np.zeros(shape, np.int8), dtype="f32", profile="a2a3")
    sizes = re.findall(r"(\d+)x(\d+)", str(caught.value).split(";")[1])
    assert sizes
    for size in sizes:
        function(np.zeros(tuple(map(int, size)), np.float32), profile="a2a3")


@pytest.mark.parametrize(
    ("name", "operands", "options", "says"),
    [
        ("tabs", [X], {"profile": None}, "needs profile="),
        ("tabs", [X], {"profile": "a55"}, "a5"),
        ("tabs", [X], {"profile": 5}, "takes a name"),
        ("tabs", [X], {"semantics": "real"}, "device or manual"),
        ("tabs", [X], {"rmode": "RINT"}, "no attribute"),
        ("tabs", [X, X], {}, "it takes the array src"),
        ("tabs", [], {}, "does not take these operands"),
        ("tabs", [X[None]], {}, "3 dimensions"),
        ("tabs", [X[:0]], {}, "no element"),
        ("tabs", [None], {}, "not None"),
        ("tabs", [X.astype(complex)], {}, "complex"),
        ("tabs", [[[1], [2, 3]]], {}, "cannot be read"),
        ("tabs", [np.ma.masked_less(X, 0)], {}, "masked"),
        ("tabs", [[0.1, 0.2]], {}, "element 0 of src is 0.1"),
        ("tabs", [X], {"dtype": "f33"}, "f33"),
        ("tabs", [X], {"shape": (2, 2)}, "takes no shape"),
        ("tadd", [X, X[:2]], {}, "tadd"),
        ("tadd", [X], {"a": X}, "each once"),
        ("tadds", [[1, 2], 0.5], {}, "scalar is 0.5"),
        ("tadds", [X, 1e300], {}, "does not fit f32"),
        ("tadd", [X.astype("f2"), X], {}, "astype(np.float16)"),
        ("tsel", [ROW > 0, X, X], {}, "shape of the values"),
        ("tsel", [(X > 0).astype(int), X, X], {}, "astype(bool)"),
        ("tsel", [np.ones((5, 1), "u1"), X, X], {}, "a bit for each"),
        ("tinsert", [X[:, :16], 0, 8, X], {}, "overhangs"),
        ("tcvt", [X], {}, "needs the type of its result"),
        ("tcvt", [X], {"dtype": "f16", "rmode": "NEAR"}, "RINT"),
        ("texpands", [1], {}, "needs the shape"),
        ("texpands", [1], {"shape": (2**30, 2**30)}, "does not fit"),
        ("texpands", [1], {"shape": np.array(0)}, "whole number"),
        ("tabs", [X], {"saturate": X}, "True or False"),
        ("textract", [X, 7, 0], {}, "textract"),
        ("tcolargmax", [X], {"mode": "both"}, "value-index"),
    ],
)
def test_bad_arguments(name, operands, options, says):
    with pytest.raises(tilesim.Error, match=re.escape(says)):
        getattr(ops, name)(*operands, **{"profile": "a2a3", **options})


@pytest.mark.filterwarnings("ignore::tilesim.DeviceWarning")
def test_any_operands_give_a_result_or_an_error():
    random = np.random.default_rng(2)
    types = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "f2", "f4", "f4", "f4"]
    ran = set()
    for instruction in _instruction.instructions():
        for _ in range(120):
            form = instruction.forms[random.integers(len(instruction.forms))]
            dtype, usual = random.choice(types), tuple(random.choice([1, 2, 8, 33, 64], 2))

            def draw(operand, dtype=dtype, usual=usual):
                shape = (
                    usual
                    if random.random() < 0.7
                    else random.choice([1, 3, 8, usual[0]], random.integers(1, 3))
                )
                return random.integers(-2, 70, () if operand.is_number else shape).astype(dtype)

            options = {
                a.name: str(random.choice(a.choices or [0])) for a in form.attributes if random.random() < 0.5
            }
            options |= {"shape": usual} if form.takes_shape else {}
            options |= {"dtype": np.dtype(random.choice(types))} if form.takes_result_dtype else {}
            try:
                function = getattr(ops, instruction.name)
                function(*map(draw, form.operands), **options, profile=str(random.choice(tilesim.profiles)))
                ran.add(instruction.name)
            except tilesim.Error as error:
                assert error.diagnostics[0].message
    assert len(ran) > 0.9 * len(ops.__all__)


def test_docstrings_and_stubs_follow_the_declarations():
    assert "rmode is " in ops.tcvt.__doc__
    assert "approximate" in ops.texp.__doc__
    assert list(inspect.signature(ops.tadds).parameters)[:3] == ["src", "scalar", "profile"]
    assert Path(ops.__file__).with_suffix(".pyi").read_text() == _instruction.stubs()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("profile", ["a2a3", "a5"])
@pytest.mark.parametrize(("dtype", "wide"), [("i1", "i4"), ("f2", "f4"), ("f4", "f4")])
def test_products_of_small_integers_are_exact(profile, dtype, wide):
    random = np.random.default_rng(2)
    a, b, start = (random.integers(-60, 60, shape) for shape in [(19, 70), (70, 45), (19, 45)])
    want = a @ b
    a, b, start = a.astype(dtype), b.astype(dtype), start.astype(wide)
    got = ops.tmatmul(a, b, profile=profile)
    assert got.dtype == wide
    assert (got == want).all()
    assert (ops.tmatmul_acc(start, a, b, profile=profile) == want + start).all()
    assert (ops.tmatmul_bias(a, b, start[0], profile=profile) == want + start[0]).all()
    assert (ops.tgemv(a[0], b, profile=profile) == want[0]).all()
    assert (ops.tgemv_acc(start[0], a[0], b, profile=profile) == want[0] + start[0]).all()
    assert (ops.tgemv_bias(a[0], b, start[0], profile=profile) == want[0] + start[0]).all()


def test_a_product_names_what_does_not_fit():
    with pytest.raises(tilesim.Error, match="21"):
        ops.tmatmul(X, X, profile="a5")
    with pytest.raises(tilesim.Error, match="L0A"):
        ops.tmatmul(np.ones((512, 512), "f2"), np.ones((512, 16), "f2"), profile="a5")
    with pytest.raises(tilesim.Error, match="kirin9030"):
        ops.tmatmul(X, X.T, profile="kirin9030")
