"""Global memory that runs share."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tilesim

KERNEL = """
!t = !pto.tile_buf<vec, 1x8xf32>
!p = !pto.partition_tensor_view<1x8xf32>
func.func @k(%x: !pto.ptr<f32>, %y: !pto.ptr<f32>, %row: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %xs = pto.make_tensor_view %x, shape = [%c4, %c8], strides = [%c8, %c1] : !pto.tensor_view<4x8xf32>
  %ys = pto.make_tensor_view %y, shape = [%c4, %c8], strides = [%c8, %c1] : !pto.tensor_view<4x8xf32>
  %from = pto.partition_view %xs, offsets = [%row, %c0], sizes = [%c1, %c8] : !pto.tensor_view<4x8xf32> -> !p
  %to = pto.partition_view %ys, offsets = [%row, %c0], sizes = [%c1, %c8] : !pto.tensor_view<4x8xf32> -> !p
  %t = pto.alloc_tile : !t
  {}
  pto.tstore ins(%t : !t) outs(%to : !p)
  return
}}
"""
LOAD = "pto.tload ins(%from : !p) outs(%t : !t)\n"
ROOT = tilesim.parse(KERNEL.format(LOAD + "pto.tsqrt ins(%t : !t) outs(%t : !t)"))
ABS = tilesim.parse(KERNEL.format(LOAD + "pto.tabs ins(%t : !t) outs(%t : !t)"))
STALE = tilesim.parse(KERNEL.format(""))


def run(trace, x, y, row, **options):
    return trace.run({"x": x, "y": y, "row": row}, profile="a5", **options)


def test_a_run_changes_the_buffer_and_nothing_else():
    x = np.full((4, 8), 16, np.float32)
    h = tilesim.Buffer(x)
    first = run(ROOT, h, h, 1)
    before = np.asarray(h)
    run(ROOT, h, h, 1)
    assert np.asarray(h)[:, 0].tolist() == [16, 2, 16, 16]
    assert first.outputs["y"][1, 0] == before[1, 0] == 4
    assert (x == 16).all()
    assert (h.shape, h.dtype) == ((4, 8), np.float32)


def test_marks_outlive_their_run():
    h, y = tilesim.Buffer(np.full((4, 8), 3, np.float32)), tilesim.Buffer(np.zeros((4, 8), np.float32))
    run(ROOT, h, h, 2)
    with pytest.warns(tilesim.DeviceWarning, match="undefined-output"):
        run(STALE, y, h, 3)
    assert h.approximate.all(1).tolist() == [False, False, True, False]
    assert h.undefined.all(1).tolist() == [False, False, False, True]
    assert run(ABS, h, y, 2).approximate["y"].sum() == y.approximate.sum() == 8
    with pytest.raises(tilesim.HazardError, match="uninit-read"):
        run(ABS, h, y, 3)


def test_two_arguments_in_one_buffer_can_race():
    h = tilesim.Buffer(np.ones((4, 8), np.float32))
    late = "%u = pto.alloc_tile : !t\npto.tload ins(%from : !p) outs(%u : !t)\nreturn"
    flag = "pto.barrier <PIPE_ALL>"
    reading = tilesim.parse(KERNEL.format(LOAD + flag).replace("return", late))

    def races(y):
        found = run(reading, h, y, 0, sync="manual", check=False).diagnostics
        return [each.id for each in found]

    assert races(h) == ["sync-race"]
    assert races(np.ones((4, 8), np.float32)) == []


def test_threads_keep_each_others_marks():
    h = tilesim.Buffer(np.full((4, 8), 3, np.float32))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: run(ROOT, h, h, row), range(4)))
    assert h.approximate.all()


def test_mistakes():
    good = tilesim.Buffer(np.zeros((4, 8), np.float32))
    with pytest.raises(tilesim.Error, match=r"np\.float32"):
        tilesim.Buffer(np.zeros(4))
    with pytest.raises(tilesim.Error, match="at least one element"):
        tilesim.Buffer(np.float32(8))
    with pytest.raises(tilesim.Error, match="another size") as caught:
        run(ABS, tilesim.Buffer(np.zeros(64, np.float16)), good, 0)
    assert caught.value.diagnostics[0].line == 4
    with pytest.raises(tilesim.Error, match="takes no buffer"):
        run(ABS, good, good, good)
    with pytest.raises(tilesim.Error, match="needs 128 bytes"):
        run(ABS, tilesim.Buffer(np.zeros(8, np.float32)), good, 0)
    with pytest.warns(tilesim.DeviceWarning, match="bits of a buffer of i32"):
        run(ABS, tilesim.Buffer(np.ones(32, np.int32)), good, 0)
