"""Traces, their inputs and their results."""

import array
import ctypes
import gc
import os
import pickle
import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tilesim

SCALE = """
func.func @scale(%x: !pto.ptr<f32>, %y: !pto.ptr<f32>, %by: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %xs = pto.make_tensor_view %x, shape = [%c2, %c8], strides = [%c8, %c1] : !pto.tensor_view<?x?xf32>
  %ys = pto.make_tensor_view %y, shape = [%c2, %c8], strides = [%c8, %c1] : !pto.tensor_view<?x?xf32>
  %in = pto.partition_view %xs, offsets = [%c0, %c0], sizes = [%c2, %c8] : !pto.tensor_view<?x?xf32> -> !p
  %out = pto.partition_view %ys, offsets = [%c0, %c0], sizes = [%c1, %c8] : !pto.tensor_view<?x?xf32> -> !q
  %t = pto.alloc_tile : !t
  %row = pto.alloc_tile : !r
  pto.tload ins(%in : !p) outs(%t : !t)
  pto.tdivs ins(%t, %by : !t, f32) outs(%t : !t)
  pto.tcolmax ins(%t : !t) outs(%row : !r)
  pto.tstore ins(%row : !r) outs(%out : !q)
  return
}
"""
TYPES = """!t = !pto.tile<2x8xf32>
!r = !pto.tile<1x8xf32>
!p = !pto.partition_tensor_view<2x8xf32>
!q = !pto.partition_tensor_view<1x8xf32>"""
TRACE = tilesim.parse(TYPES + SCALE, "scale.pto")
X = np.arange(16, dtype=np.float32).reshape(2, 8)
ENDLESS = """.const %c0 = 0 : index
.const %c1 = 1 : index
.const %end = 1000000000000000 : index
scf.for %i = %c0 to %end step %c1 {
  %twice = arith.addi %i, %i : index
}"""


class Tensor:
    """Speaks only DLPack. It may claim that its u16 are bf16, as a tensor of torch would."""

    def __init__(self, data, is_bf16=False):
        self.data, self.is_bf16 = data, is_bf16
        self.__dlpack_device__ = data.__dlpack_device__

    def __dlpack__(self):
        capsule = self.data.__dlpack__()
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        if self.is_bf16:
            ctypes.c_uint8.from_address(
                pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor") + 20
            ).value = 4
        return capsule


def run(x=X, **options):
    return TRACE.run({"x": x, "by": 2}, profile="a5", **options)


def test_a_result():
    result = run()
    assert list(result.outputs) == ["y"]
    assert result.outputs["y"].dtype == np.float32
    assert result.outputs["y"].tolist() == [(X[1] / 2).tolist(), [0] * 8]
    assert result.approximate["y"].tolist() == [[True] * 8, [False] * 8]
    assert not result.undefined["y"].any()
    assert [(found.id, found.severity, found.file, found.line) for found in result.diagnostics] == [
        ("approximate", "note", "scale.pto", 17)
    ]
    assert (X / 2).tobytes() in result.ub.tobytes()
    assert "y (2x8 float32, approximate)" in repr(result)
    assert pickle.loads(pickle.dumps(result)).outputs["y"].tolist() == result.outputs["y"].tolist()
    assert run(outputs=["%t", "by"]).outputs["t"].shape == (2, 8)
    assert [(a.name, a.kind, a.may_be_stored_to) for a in TRACE.arguments()] == [
        ("x", "memory", False),
        ("y", "memory", True),
        ("by", "scalar", False),
    ]


@pytest.mark.parametrize(
    "x",
    [
        np.asfortranarray(X),
        np.repeat(X, 2, 1)[:, ::2],
        X[::-1].copy()[::-1],
        X.astype(">f4"),
        X.astype(float),
        X.astype(int),
        X.astype(np.float16),
        np.frombuffer(b"." + X.tobytes(), np.float32, offset=1),
        X.tolist(),
        X.tobytes(),
        memoryview(X),
        array.array("f", X.ravel()),
        Tensor(X),
        Tensor(np.asfortranarray(X)),
        Tensor((X.view(np.uint32) >> 16).astype(np.uint16), is_bf16=True),
    ],
)
def test_arrays_as_people_have_them(x):
    assert run(x).outputs["y"][0].tolist() == (X[1] / 2).tolist()


def test_bf16():
    bits = (X.view(np.uint32) >> 16).astype(np.uint16)
    half = tilesim.ops.tcvt(X, dtype="bf16", profile="a5")
    assert half.view(np.uint16).tolist() == bits.tolist()
    assert tilesim.ops.tcvt(bits, src_dtype="bf16", dtype="f32", profile="a5").tolist() == X.tolist()
    if half.dtype != np.uint16:
        assert tilesim.ops.tcvt(half.T, dtype="f32", profile="a5").tolist() == X.T.tolist()


def test_inputs_are_neither_copied_nor_changed():
    large, y = np.zeros(1 << 22, np.float32), np.full((4, 4), 7, np.float32).ravel()
    tracemalloc.start()
    result = TRACE.run({0: large, 1: y, 2: 1}, profile="a5")
    assert tracemalloc.get_traced_memory()[1] < large.nbytes / 8
    tracemalloc.stop()
    assert (y == 7).all()
    assert result.outputs["y"].tolist() == [0] * 8 + [7] * 8


def test_an_array_outlives_its_result_and_its_input():
    kept = [run(X + i, outputs=["y", "x"]).outputs for i in range(50)]
    gc.collect()
    assert [(each["y"][0, 0], each["x"][0, 0]) for each in kept] == [((8 + i) / 2, i) for i in range(50)]


@pytest.mark.parametrize(
    ("inputs", "options", "says"),
    [
        ({"x": X + 0.1 * np.ones(1), "by": 1}, {}, "does not fit f32 exactly.*\n.*astype"),
        ({"x": X.T.copy()[:4], "by": 1}, {}, "%x"),
        ({"x": X, "by": [1, 2]}, {}, "one number"),
        ({"x": X}, {}, "inputs={'by': number}"),
        ({"xx": X, "by": 1}, {}, "'xx'"),
        ({"x": "x.npy", "by": 1}, {}, "must be an array"),
        ([X], {}, "takes a dict"),
        ({"x": X, "by": 1}, {"profile": None}, "profile="),
        ({"x": X, "by": 1}, {"blocks": 2**70}, "blocks"),
        ({"x": X, "by": 1}, {"ub_fill": 256}, "ub_fill"),
        ({"x": X, "by": 1}, {"func": "other"}, "no function"),
        ({"x": X, "by": 1}, {"outputs": ["z"]}, "'z'"),
    ],
)
def test_bad_arguments(inputs, options, says):
    with pytest.raises(tilesim.Error, match=says) as caught:
        TRACE.run(inputs, **{"profile": "a5", **options})
    assert not isinstance(caught.value, tilesim.HazardError)


def test_bad_text_and_files(tmp_path):
    with pytest.raises(tilesim.Error, match=r"k\.pto:1:.*\[syntax\]"):
        tilesim.parse(b"%a = \xff(", "k.pto")
    with pytest.raises(tilesim.Error, match="name of a trace"):
        tilesim.parse(TYPES, None)
    with pytest.raises(tilesim.Error, match="No such file"):
        tilesim.load(tmp_path / "none.pto")
    (tmp_path / "k.pto").write_bytes(b"\xef\xbb\xbf" + (TYPES + SCALE).replace("\n", "\r\n").encode())
    assert len(tilesim.load(tmp_path / "k.pto").arguments()) == 3


@pytest.mark.filterwarnings("ignore::tilesim.DeviceWarning")
def test_a_hazard(source):
    trace = tilesim.parse((source / "traces/hazards/tmp_too_small.pto").read_text(), "<b>")
    inputs = {"src": np.eye(16, 64)}
    with pytest.raises(tilesim.HazardError, match="tmp-overrun") as caught:
        trace.run(inputs, profile="a2a3")
    result = trace.run(inputs, profile="a2a3", check=False)
    assert result.status == "fail"
    assert pickle.loads(pickle.dumps(caught.value)).result.diagnostics == result.diagnostics
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()
    assert "tmp-overrun" in [found.id for found in trace.lint(profile="a2a3")]
    assert trace.run(inputs, profile="a5").status == "pass"


def test_looking_inside():
    result = run(watch=["t"], stop_at=16, outputs=["t"])
    assert (result.stopped_at, result.outputs["t"].tolist()) == (16, X.tolist())
    assert "%t" in result.printed[0]


def test_threads_share_a_trace():
    with ThreadPoolExecutor(4) as pool:
        firsts = list(pool.map(lambda i: run(X + i).outputs["y"][0, 0], range(200)))
    assert firsts == [(8 + i) / 2 for i in range(200)]


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_kernel():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    trace = tilesim.parse(ENDLESS)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        trace.run(profile="a5", max_steps=2**60)
    signal.signal(signal.SIGINT, previous)
    with pytest.raises(tilesim.Error, match="max_steps="):
        trace.run(profile="a5", max_steps=1000)


def test_a_mixed_kernel_runs_and_is_watched_on_one_core():
    trace = tilesim.load(Path(__file__).parents[2] / "traces/models/attention_a5.pto")
    q, k, v = np.random.default_rng(1).standard_normal((3, 64, 32)).astype("f2")
    inputs = {"q": q, "k": k, "v": v, "queries": 64, "keys": 64}
    result = trace.run(inputs, profile="a5", blocks=2, watch=["result"], when={"core": "vec1", "block": 1})
    weights = np.exp(q.astype("f8") @ k.astype("f8").T / 32**0.5)
    np.testing.assert_allclose(result.outputs["o"], weights @ v / weights.sum(1, keepdims=True), atol=5e-4)
    assert [line for line in result.printed if "%result" in line and "block 1, vec1" not in line] == []
    assert "block 1, vec1" in result.printed[0]


def test_ctrl_c_stops_cores_that_wait():
    text = """func.func @m() {
      pto.section.cube { pto.sync.wait <PIPE_FIX>, 1 }
      pto.section.vector {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %n = arith.constant 1000000000000000 : index
        scf.for %i = %c0 to %n step %c1 { pto.barrier <PIPE_ALL> }
      }
      return
    }"""
    trace = tilesim.parse(text)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        trace.run(profile="a2a3", max_steps=2**60)
    signal.signal(signal.SIGINT, previous)
    with pytest.raises(tilesim.HazardError) as hang:
        tilesim.parse(text.replace("1000000000000000", "1")).run(profile="a2a3")
    assert hang.value.result.diagnostics[0].iteration == {"block": 0, "core": "cube"}
