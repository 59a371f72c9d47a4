"""MX matmuls from C++ and from `ops`, in 8 and 4 bits, against numpy."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from mx_model import ml_dtypes, ordered

import tilesim
from tilesim import ops

M, K, N = 40, 256, 64
SOURCE = Path(__file__).parents[1] / "cpp/programs/scaled.cpp"
TYPES = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2, "e2m1": ml_dtypes.float4_e2m1fn}


def factors(rng, kind, shape):
    """The codes, and their values."""
    if kind == "e1m2":
        codes = rng.integers(0, 16, shape, np.uint8)
        return codes, np.where(codes > 7, -1, 1) * (codes % 8) / 4
    values = (rng.integers(-12, 13, shape) / 2).astype(TYPES[kind])
    return values.view(np.uint8), values.astype(float)


def stored(codes, kind, layout):
    lines = codes.T if layout == "DN" else codes
    return np.ascontiguousarray(lines[:, ::2] | lines[:, 1::2] << 4 if kind in ("e2m1", "e1m2") else lines)


def stored_scales(by_lines, order):
    if order == "boxes":
        return ordered(np.pad(by_lines, ((0, -len(by_lines) % 16), (0, 0))))
    pairs = by_lines.reshape(len(by_lines), -1, 2)
    return np.ascontiguousarray(pairs if order == "lines" else pairs.transpose(1, 0, 2))


def product(a, sa, b, sb):
    return a * np.repeat(2.0 ** (sa - 127.0), 32, 1) @ (b * np.repeat(2.0 ** (sb - 127.0), 32, 0))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scaled")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        flags = "--cce-aicore-arch=dav-c310-cube"
        yield tilesim.compile(SOURCE, profile="a5", flags=flags, record=folder / "rec"), folder / "rec"


def call(library, variant, kinds, layouts, orders):
    rng = np.random.default_rng(variant)
    (a_codes, a), (b_codes, b) = factors(rng, kinds[0], (M, K)), factors(rng, kinds[1], (K, N))
    sa, sb = rng.integers(125, 129, (M, K // 32), np.uint8), rng.integers(125, 129, (K // 32, N), np.uint8)
    c = np.zeros((M, N), np.float32)
    library.call(
        variant,
        stored(a_codes, kinds[0], layouts[0]),
        stored_scales(sa, orders[0]),
        stored(b_codes, kinds[1], layouts[1]),
        stored_scales(sb.T, orders[1]),
        c,
    )
    return c, product(a, sa, b, sb)


def test_cpp_multiplies_in_each_layout_and_its_recordings_replay(built):
    library, recordings = built
    for variant, choices in enumerate(
        [
            (("e4m3", "e5m2"), ("ND", "ND"), ("lines", "groups")),
            (("e2m1", "e2m1"), ("ND", "DN"), ("boxes", "boxes")),
            (("e2m1", "e1m2"), ("DN", "ND"), ("groups", "lines")),
        ]
    ):
        np.testing.assert_array_equal(*call(library, variant, *choices))
    checked = subprocess.run(
        [os.environ["TILESIM"], "check", recordings], capture_output=True, text=True, check=False
    )
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert "3 passed" in checked.stdout + checked.stderr


def test_misplaced_scales_get_the_address_that_mends_them(built):
    with pytest.raises(tilesim.HazardError) as error:
        call(built[0], 3, ("e4m3", "e4m3"), ("ND", "DN"), ("lines", "groups"))
    assert "it reads them at address 512" in str(error.value)


@pytest.mark.parametrize("kind", ["e4m3", "e2m1"])
@pytest.mark.parametrize("name", ["tmatmul_mx", "tgemv_mx", "tmatmul_mx_acc", "tgemv_mx_bias"])
def test_ops_multiply_with_scales(name, kind):
    rng = np.random.default_rng(7)
    rows = 1 if "gemv" in name else 19
    (_, a), (_, b) = factors(rng, kind, (rows, 128)), factors(rng, kind, (128, 21))
    sa, sb = rng.integers(125, 129, (rows, 4), np.uint8), rng.integers(125, 129, (4, 21), np.uint8)
    start = rng.integers(-9, 9, (rows, 21)).astype(np.float32) * (name.count("_") - 1)
    operands = [a.astype(TYPES[kind]), sa, b.astype(TYPES[kind]), sb]
    operands = [start, *operands] if "acc" in name else [*operands, start] if "bias" in name else operands
    np.testing.assert_array_equal(getattr(ops, name)(*operands, profile="a5"), start + product(a, sa, b, sb))
