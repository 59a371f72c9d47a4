"""Bounds of results and buffers, and the assertion that uses them."""

import numpy as np
import pytest

import tilesim
from tilesim.testing import assert_matches

KERNEL = """
!t = !pto.tile<1x8xf32>
!v = !pto.partition_tensor_view<1x8xf32>
func.func @k(%x: !v, %y: !v) {{
  %t = pto.alloc_tile : !t
  pto.tload ins(%x : !v) outs(%t : !t)
  {}
  pto.tstore ins(%t : !t) outs(%y : !v)
  return
}}
"""
ROOT = tilesim.parse(KERNEL.format("pto.tsqrt ins(%t : !t) outs(%t : !t)"))
DOUBLE = tilesim.parse(KERNEL.format("pto.tadd ins(%t, %t : !t, !t) outs(%t : !t)"))
LOG_OF_LOG = tilesim.parse(KERNEL.format("pto.tlog ins(%t : !t) outs(%t : !t)\n" * 2))
X = np.arange(1, 9, dtype=np.float32).reshape(1, 8)


def stepped(values, steps):
    return (values.view(np.int32) + steps).view(np.float32)


def test_a_result_has_bounds_only_if_asked():
    assert ROOT.run({"x": X}, profile="a5").bounds == {}
    result = ROOT.run({"x": X}, profile="a5", bounds=True)
    low, high = result.bounds["y"]
    assert (low == stepped(np.sqrt(X), -1)).all()
    assert (high == stepped(np.sqrt(X), 1)).all()
    assert "1 ulp" in result.assumptions[0]


@pytest.mark.parametrize("order", [1, -1])
def test_the_assertion_uses_the_bounds_of_either_side(order):
    result = ROOT.run({"x": X}, profile="a5", bounds=True)
    for near in stepped(np.sqrt(X), 1), np.sqrt(X.astype(float)):
        assert_matches(*(result, {"y": near})[::order])
    with pytest.raises(AssertionError, match="the bounds are"):
        assert_matches(*(result, {"y": stepped(np.sqrt(X), 2)})[::order])


def test_an_unbounded_element_warns_or_fails():
    result = LOG_OF_LOG.run({"x": X}, profile="a5", bounds=True)
    low, high = result.bounds["y"]
    assert (low[0, 0], high[0, 0]) == (-np.inf, np.inf)
    board = result.outputs["y"].copy()
    board[0, 0] = np.nan
    with pytest.warns(tilesim.DeviceWarning, match="no bounds can judge"):
        assert_matches({"y": board}, result)
    with pytest.raises(AssertionError, match="no bounds can judge"):
        assert_matches({"y": board}, result, strict=True)


@pytest.mark.parametrize("first_has_bounds", [True, False])
def test_a_buffer_keeps_the_bounds_of_runs_that_have_them(first_has_bounds):
    buffer = tilesim.Buffer(X)
    assert buffer.bounds is None
    ROOT.run({"x": buffer, "y": buffer}, profile="a5", bounds=first_has_bounds)
    DOUBLE.run({"x": buffer, "y": buffer}, profile="a5", bounds=True)
    high = buffer.bounds[1]
    assert (high == (2 * stepped(np.sqrt(X), 1) if first_has_bounds else np.inf)).all()
    if first_has_bounds:
        assert_matches(buffer, high)


def test_a_run_without_bounds_does_not_let_any_value_pass():
    buffer = tilesim.Buffer(X)
    ROOT.run({"x": X, "y": buffer}, profile="a5", bounds=True)
    ROOT.run({"x": X, "y": buffer}, profile="a5")
    with pytest.raises(AssertionError, match="give every run on this buffer bounds=True"):
        assert_matches(buffer, np.full_like(X, 99))
