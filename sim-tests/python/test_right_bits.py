"""Inputs that could pass for something else give the right bits, or an error."""

import io
import mmap
import pickle
import subprocess
import sys

import numpy as np
import pytest

import tilesim
from tilesim import ops
from tilesim.testing import assert_matches

bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
HALVES = np.float32([0.5, -3, 12]).astype(bfloat16)
NEGATE = "%y = tneg %x : !pto.tile<1x8xf32> -> !pto.tile<1x8xf32>"
ROW = np.arange(1, 9, dtype=np.float32)


def run_python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)


def test_a_bf16_result_without_ml_dtypes_says_what_to_install():
    done = run_python(
        "import sys; sys.modules['ml_dtypes'] = None\n"
        "import numpy, tilesim\n"
        "x = numpy.float32([7, 9])\n"
        "print(tilesim.ops.tadd(x, x, profile='a5'))\n"
        "tilesim.ops.tcvt(x, dtype='bf16', profile='a5')"
    )
    assert done.stdout == "[14. 18.]\n"
    assert "pip install ml_dtypes" in done.stderr


def test_every_form_of_a_bf16_array():
    saved = io.BytesIO()
    np.save(saved, HALVES)
    saved.seek(0)
    swapped = HALVES.astype(HALVES.dtype.newbyteorder())
    for array in (HALVES, np.load(saved), swapped):
        result = ops.tmuls(array, np.uint16(3), profile="a5")
        assert result.dtype == bfloat16
        assert result.astype(np.float32).tolist() == [1.5, -9, 36]


def test_counts_beside_a_bf16_array_are_doubted():
    counts = np.uint16([1, 2, 3])
    with pytest.warns(tilesim.DeviceWarning, match="doubtful-data"):
        ops.tmax(HALVES, counts, profile="a5")
    assert ops.tmax(HALVES, counts.astype(bfloat16), profile="a5").astype(int).tolist() == [1, 2, 12]


def test_a_plain_buffer_holds_raw_elements():
    raw = ROW.tobytes()
    with mmap.mmap(-1, len(raw)) as mapped:
        mapped.write(raw)
        for buffer in (raw, bytearray(raw), memoryview(raw), io.BytesIO(raw).getbuffer(), mapped):
            assert (tilesim.parse(NEGATE).run({"x": buffer}, profile="a5").outputs["y"] == -ROW).all()
    assert (tilesim.parse(NEGATE).run({"x": memoryview(ROW)}, profile="a5").outputs["y"] == -ROW).all()


def test_a_negation_that_a_tensor_has_put_off():
    class Negated:
        """As torch does, it exports its storage without the sign."""

        __dlpack__ = staticmethod(ROW.__dlpack__)
        __dlpack_device__ = staticmethod(ROW.__dlpack_device__)

        def resolve_neg(self):
            return -ROW

    assert (ops.tadds(Negated(), 0, profile="a5") == -ROW).all()


def test_an_index_into_the_padding_is_stray():
    table = np.arange(10, dtype=np.float32).reshape(2, 5)
    assert ops.tgather(table, np.int32([[4, 8]]), profile="a5").tolist() == [[4, 5]]
    with pytest.raises(tilesim.HazardError, match="stray-index"):
        ops.tgather(table, np.int32([[4, 5]]), profile="a5")


def test_the_physical_shape_decides_the_order_of_a_sum():
    wide = np.random.default_rng(3).standard_normal((32, 320)).astype(np.float32)
    kernel = tilesim.parse(
        "pto.trowsum ins(%x, %t : !pto.tile<32x320xf32, valid=32x256>, !pto.tile<32x320xf32>)"
        " outs(%s : !pto.tile<32x1xf32, blayout=col_major>)"
    )
    want = kernel.run({"x": wide}, profile="a2a3", outputs=["s"]).outputs["s"].ravel()
    assert_matches(ops.trowsum(wide[:, :256], profile="a2a3", tile=(32, 320)), want)
    assert (ops.trowsum(wide[:, :256], profile="a2a3") != want).any()
    with pytest.raises(tilesim.Error, match="tile"):
        ops.trowsum(wide, profile="a2a3", tile=(32, 256))


def test_a_trace_warns_as_an_instruction_does():
    trace = tilesim.parse("%i = tcolargmin %x : !pto.tile<2x8xf32> -> !pto.tile<1x8xi32>")
    with pytest.warns(tilesim.DeviceWarning, match="NaN"):
        result = trace.run({"x": np.float32([ROW, ROW * np.nan])}, profile="a5")
    assert result.unchecked == ["sync"]


def test_a_tolerance_never_rounds_the_result():
    with pytest.raises(AssertionError, match="1 of 3"):
        assert_matches(np.float32([0.5, -3, 12.01]), HALVES, rtol=1e-5)
    assert_matches(HALVES, np.float32([0.5, -3, 12.01]), rtol=1e-5)


def test_an_empty_golden_is_an_error():
    with pytest.raises(tilesim.Error, match="bad-input"):
        assert_matches(np.zeros((0, 4), np.int32), np.zeros((0, 4), np.int32))


def test_a_trace_is_pickled_as_its_text_and_name():
    trace = tilesim.parse(NEGATE, "negate.pto")
    trace.run({"x": ROW}, profile="a5")
    copy = pickle.loads(pickle.dumps(trace))
    assert (copy.run({"x": ROW}, profile="a5").outputs["y"] == -ROW).all()
    with pytest.raises(tilesim.Error, match=r"negate\.pto"):
        copy.run({"z": ROW}, profile="a5")


def test_threads_that_still_run_do_not_abort_the_exit():
    done = run_python(
        "import itertools, threading, numpy, tilesim\n"
        "x = numpy.ones((64, 128), 'f4')\n"
        "trace = tilesim.parse('%y = tabs %x : !pto.tile<64x128xf32> -> !pto.tile<64x128xf32>')\n"
        "busy = threading.Semaphore(0)\n"
        "def repeat(work):\n"
        "    while True: work(); busy.release()\n"
        "works = [lambda: tilesim.ops.texp(x, profile='a5'), lambda: trace.run({'x': x}, profile='a5')]\n"
        "for work in 2 * works:\n"
        "    threading.Thread(target=repeat, args=[work], daemon=True).start()\n"
        "for _ in range(40): busy.acquire()"
    )
    assert (done.returncode, done.stderr) == (0, "")
