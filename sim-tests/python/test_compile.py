"""C++ kernels from Python, and the pytest plugin."""

import ctypes
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest

import tilesim

KERNELS = """
#include <pto/pto-inst.hpp>
#include "width.hpp"
using namespace pto;
using Row = GlobalTensor<float, Shape<1, 1, 1, 1, WIDTH>, Stride<WIDTH, WIDTH, WIDTH, WIDTH, 1>>;
extern "C" __global__ AICORE void scale(__gm__ float* x, __gm__ float* y, float by, bool waits) {
  Tile<TileType::Vec, float, 1, WIDTH> t;
  Row from(x + WIDTH * block_idx), to(y + WIDTH * block_idx);
  TASSIGN(t, 0);
  TLOAD(t, from);
  if (waits) pipe_barrier(PIPE_ALL);
  by == 0 ? TSQRT(t, t) : TMULS(t, t, by);
  pipe_barrier(PIPE_ALL);
  TSTORE(to, t);
}
extern "C" void call(int blocks, void* stream, float* x, float* y, float by, bool waits) {
  scale<<<blocks, nullptr, stream>>>(x, y, by, waits);
}
extern "C" __global__ AICORE void put(__gm__ float* p, long at) { p[at * (block_idx + 1)] = 7; }
extern "C" void call_put(int blocks, float* p, long at) { put<<<blocks>>>(p, at); }
extern "C" void mixed(double a, long b, half c, int d, float e, int, int, int f, double* g) {
  *g = a + 10 * b + 100 * c + 1e3 * d + 1e4 * e + 1e5 * f;
}
"""
TWO = np.float32(2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("with space")
    (path / "k.cpp").write_text(KERNELS)
    (path / "width.hpp").write_text("#define WIDTH 16\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(path / "cache"))
        yield path


@pytest.fixture(scope="module")
def library(folder):
    return tilesim.compile([folder / "k.cpp"], profile="A2A3")


def arrays(size=32):
    return np.arange(size, dtype=np.float32), np.zeros(size, np.float32)


def test_a_call_changes_its_arrays(library):
    x, y = arrays()
    [result] = library.call(2, None, x, y, TWO, True)
    assert (y == 2 * x).all()
    assert (result.profile, result.status, result.unchecked) == ("a2a3", "pass", [])
    library.scale(x, x, TWO, True)
    assert x[15] == 30 and x[16] == 16


def test_numbers_reach_their_parameters(library):
    total = np.zeros(1)
    library.mixed(np.float64(1), -2, np.float16(3), np.int32(4), ctypes.c_float(5), 0, 0, 6, total)
    assert total[0] == 1 - 20 + 300 + 4000 + 50000 + 600000


def test_findings_are_raised_or_handed_over(library):
    x, y = arrays()
    with pytest.raises(tilesim.HazardError, match="set_flag") as caught:
        library.call(1, None, x, y, TWO, False)
    assert [(found.id, found.line) for found in caught.value.diagnostics] == [("sync-race", 12)]
    assert library.call(1, None, x, y, TWO, False, check=False)[0].status == "fail"
    with pytest.raises(tilesim.HazardError, match="cache line"):
        library.call_put(2, x, 4)


def test_nothing_is_written_past_an_array(library):
    x, whole = arrays(64)
    for overrun in (
        lambda: library.call(3, None, x, whole[:32], TWO, True),
        lambda: library.call_put(1, whole[:32], 32),
        lambda: library.put(whole[:32], 40),
        lambda: library.put(whole[:32], 2**40),
    ):
        with pytest.raises(tilesim.Error, match="out-of-range"):
            overrun()
    assert not whole[32:].any()


def test_a_buffer_keeps_its_marks(library):
    h, out = (tilesim.Buffer(array + 2) for array in arrays())
    library.call(1, None, h, h, np.float32(0), True)
    library.call(2, None, h, out, TWO, True)
    assert np.asarray(out)[7] == 6
    assert out.approximate.tolist() == [True] * 16 + [False] * 16


def test_threads_get_their_own_results(library):
    def status(waits):
        return [result.status for result in library.call(2, None, *arrays(), TWO, waits, check=False)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(status, [True, False] * 20)) == [["pass"], ["fail"]] * 20


def test_launches_of_a_library_that_ctypes_loads(library, tmp_path, cli):
    x, y = arrays()
    call = ctypes.CDLL(os.fspath(library)).call
    pointers = ctypes.c_void_p(x.ctypes.data), ctypes.c_void_p(y.ctypes.data)
    with tilesim.launches(arrays=[x, y], record=tmp_path) as results:
        call(2, None, *pointers, ctypes.c_float(3), True)
        library.put(y, 0)
    assert [result.status for result in results] == ["pass", "pass"]
    cli("check", tmp_path)
    with pytest.raises(tilesim.Error, match="out-of-range"), tilesim.launches(arrays=[x, y[:8]]):
        call(1, None, *pointers, ctypes.c_float(3), True)
    with (
        pytest.warns(tilesim.DeviceWarning, match="compiled for a2a3"),
        tilesim.launches(profile="a5") as results,
    ):
        call(1, None, *pointers, ctypes.c_float(3), True)
    assert (results[0].profile, results[0].unchecked) == ("a5", ["bounds"])


@pytest.fixture
def collected():
    with tilesim.launches(check=False) as results:
        yield
    assert [result.status for result in results] == ["fail"]


def test_a_fixture_takes_its_launches_from_the_plugin(library, collected):
    x, _ = arrays()
    ctypes.CDLL(os.fspath(library)).call_put(2, ctypes.c_void_p(x.ctypes.data), ctypes.c_long(0))


def test_a_null_pointer_ends_only_its_launch(library):
    with pytest.raises(tilesim.Error, match="null pointer"):
        library.call_put(1, None, 0)


def test_mistakes(library, folder):
    x, y = arrays()
    fixed = x.copy()
    fixed.flags.writeable = False
    for wrong, words in (
        (x[::2], "side by side"),
        (fixed, "read-only"),
        (2.0, "np.float32"),
        ([1], "not list"),
    ):
        with pytest.raises(tilesim.Error, match=words):
            library.call(1, None, wrong, y, TWO, True)
    with pytest.raises(AttributeError, match="extern"):
        library.absent()
    with pytest.raises(tilesim.Error, match="cannot find"):
        tilesim.compile("absent.cpp")
    with pytest.raises(tilesim.Error, match="a2a3"):
        tilesim.compile(folder / "k.cpp", profile="a4")
    (folder / "bad.cpp").write_text("int f() { return nothing; }\n")
    with pytest.raises(tilesim.Error, match=r"bad.cpp:1:\d+: error"):
        tilesim.compile(folder / "bad.cpp")


def test_a_library_is_kept_until_a_header_changes(folder):
    (folder / "n.cpp").write_text('#include "n.h"\nextern "C" void get(int* p) { *p = N + M; }\n')
    out = np.zeros(1, np.int32)
    for number in (1, 2):
        (folder / "n.h").write_text(f"#define N {number}\n")
        built = tilesim.compile(folder / "n.cpp", flags=["-DM=10"])
        stamp = os.stat(built).st_mtime_ns
        built.get(out)
        assert out[0] == 10 + number
    assert os.stat(tilesim.compile(folder / "n.cpp", flags="-DM=10")).st_mtime_ns == stamp


TESTS = """
import ctypes, multiprocessing, os
import numpy as np, pytest

library = ctypes.CDLL(os.environ["KERNELS"])

def launch(waits):
    x = np.ones(16, np.float32)
    library.call(1, None, *[ctypes.c_void_p(x.ctypes.data)] * 2, ctypes.c_float(2), waits)
    assert (x == 2).all()

def test_right():
    launch(True)

def test_racy():
    launch(False)

def test_racy_again():
    launch(False)

def test_scalars():
    x = np.ones(16, np.float32)
    library.call_put(2, ctypes.c_void_p(x.ctypes.data), ctypes.c_long(0))

def test_child():
    child = multiprocessing.get_context("fork").Process(target=launch, args=[False])
    child.start()
    child.join()

@pytest.mark.xfail(strict=True)
def test_known():
    launch(False)

def test_warning(monkeypatch):
    monkeypatch.setenv("TILESIM_OPTIONS", "--profile a5")
    launch(True)
"""


def test_the_plugin_fails_tests_that_know_nothing_of_it(library, tmp_path):
    (tmp_path / "test_k.py").write_text(TESTS)

    def run(*flags):
        words = [sys.executable, "-B", "-m", "pytest", "-q", "--junitxml=r.xml", *flags]
        done = subprocess.run(
            words,
            cwd=tmp_path,
            env=os.environ | {"KERNELS": os.fspath(library)},
            capture_output=True,
            text=True,
        )
        cases = ElementTree.parse(tmp_path / "r.xml").iter("testcase")
        return done, {
            case.get("name"): case.findtext("failure") for case in cases if case.findtext("failure")
        }

    done, failures = run()
    assert sorted(failures) == ["test_child", "test_racy", "test_racy_again", "test_scalars"], done.stdout
    assert "[sync-race]" in failures["test_racy_again"] and "[sync-race]" in done.stdout
    assert "compiled for a2a3" in done.stdout
    assert run("-k", "known or right")[0].returncode == 0
    assert list(run("-k", "warning or right", "--tilesim-strict")[1]) == ["test_warning"]
