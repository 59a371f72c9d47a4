import re

import numpy as np
import pytest

import tilesim
from tilesim.testing import assert_matches

X = np.arange(1, 7, dtype=np.float32).reshape(2, 3)
NEXT = np.nextafter(X, np.float32(9))


@pytest.mark.parametrize(
    ("got", "want", "options"),
    [
        (X, X.astype(float), {}),
        (X.ravel(), X, {}),
        (X.astype(np.int32), X.astype(np.int64), {}),
        (NEXT, X, {"ulp": 1}),
        (X / 3, X.astype(float) / 3, {"rtol": 1e-6}),
        (np.float32([np.nan]), -np.float32([np.nan]), {"ulp": 0}),
        ({"a": X, "b": X}, {"a": X}, {}),
    ],
)
def test_agreement(got, want, options):
    assert_matches(got, want, **options)


@pytest.mark.parametrize(
    ("got", "want", "options", "says"),
    [
        (
            np.where(X == 6, NEXT, X),
            X,
            {},
            "[1, 2]: got 6.0000005 (0x40C00001), want 6 (0x40C00000), 1 ulp apart",
        ),
        (X + 1, X, {"atol": 0.5, "name": "y"}, "y differs from the golden in 6 of 6 elements [mismatch]"),
        (np.float32([0]), np.float32([-0.0]), {}, "want -0"),
        (np.int8([1]), np.int64([257]), {}, "want 257"),
        (X, X.T, {}, "shape (2, 3), and the golden (3, 2)"),
        ({"a": X}, {"b": X}, {}, "no output 'b'"),
    ],
)
def test_disagreement(got, want, options, says):
    with pytest.raises(AssertionError, match=re.escape(says)):
        assert_matches(got, want, **options)


def test_a_golden_is_not_rounded_unasked():
    with pytest.raises(tilesim.Error, match="does not fit f32 exactly"):
        assert_matches(X / 3, X.astype(float) / 3)
    with pytest.raises(tilesim.Error, match="does not fit f32 exactly"):
        assert_matches([1.0], [1 + 1e-9], rtol=1e-12)
