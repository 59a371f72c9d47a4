"""The Python module beside numpy and the command line. Usage: in_python.py TILESIM"""

import resource
import statistics
import subprocess
import sys
import tempfile
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import tilesim


def ratio(ours: Callable[[], object], theirs: Callable[[], object], number: int) -> float:
    rounds = [(timeit.timeit(ours, number=number), timeit.timeit(theirs, number=number)) for _ in range(15)]
    return statistics.median(pair[0] for pair in rounds) / statistics.median(pair[1] for pair in rounds)


def print_row(work: str, against: str, figure: float) -> None:
    print(f"{work:<52}{figure:>8.2f}  {against}")


def peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure_single_calls() -> None:
    ops = tilesim.ops
    random = np.random.default_rng(2)
    x = random.standard_normal((32, 256), np.float32)
    sizes = abs(x)
    one_nan = x.copy()
    one_nan[3, 3] = np.nan
    order = random.permutation(x.size).astype(np.int32).reshape(x.shape)
    scale = np.ones(32, np.float32)
    tadd = partial(ops.tadd, x, x)
    for work, ours, theirs in (
        ("texp with one NaN", partial(ops.texp, one_nan), partial(ops.texp, x)),
        ("tlog with negative numbers", partial(ops.tlog, x), partial(ops.tlog, sizes)),
        ("tgather", partial(ops.tgather, x, order), tadd),
        ("tscatter", partial(ops.tscatter, x, order, shape=x.shape), tadd),
        ("tquant", partial(ops.tquant, x, scale, quant_type="INT8_SYM"), tadd),
    ):
        figure = ratio(partial(ours, profile="a5"), partial(theirs, profile="a5"), 50)
        print_row(
            f"ops.{work}, a5 32x256xf32", "times tadd" if theirs is tadd else "times ordinary data", figure
        )


def main(cli: str) -> None:
    warnings.simplefilter("ignore", tilesim.DeviceWarning)
    measure_single_calls()
    random = np.random.default_rng(1)
    small = random.standard_normal((16, 256), np.float32)
    for profile in ("a2a3", "a5"):

        def one_call(profile: str = profile) -> object:
            return tilesim.ops.tcolargmax(small, profile=profile)

        figure = ratio(one_call, lambda: np.argmax(small, axis=0), 2000)
        print_row(f"ops.tcolargmax of 16x256 f32 on {profile}", "times numpy.argmax", figure)

    large = random.standard_normal((1 << 20, 64), np.float32)
    path = Path(__file__).parents[2] / "traces/kernels/tall_f32.pto"
    with tempfile.NamedTemporaryFile(suffix=".bin") as file:
        large.tofile(file.name)
        command = [
            cli,
            "run",
            str(path),
            "--profile",
            "a2a3",
            "--in",
            f"x={file.name}",
            "--in",
            f"rows={len(large)}",
        ]
        before = peak_mib()
        figure = ratio(
            lambda: tilesim.load(path).run({"x": large, "rows": len(large)}, profile="a2a3"),
            lambda: subprocess.run(command, check=True, capture_output=True),
            1,
        )
    print_row("the tall kernel on a 256 MiB array", "times the command line", figure)
    print_row("the tall kernel on a 256 MiB array", "MiB of memory beyond the input", peak_mib() - before)


if __name__ == "__main__":
    main(sys.argv[1])
