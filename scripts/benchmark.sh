#!/usr/bin/env bash
# Prints the figures of docs/performance.md. An argument chooses one part of them.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

get_dependencies
get_python
for target in tilesim_benchmark tilesim_python; do
  build build "$target" -DTILESIM_BUILD_BENCHMARKS=ON -DTILESIM_BUILD_PYTHON=ON -DPython_EXECUTABLE="$python"
done
# Debian's numpy multiplies with the reference BLAS, which is no fair peer.
peer=$root/build-numpy
find_conda "For numpy on OpenBLAS"
"$peer/bin/python" -c 'import ml_dtypes' 2>/dev/null || from_conda create "$peer" numpy ml_dtypes 'libblas=*=*openblas'
# A current numpy is faster if OpenBLAS chooses its own kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
"$root/build/sim-tests/tilesim_benchmark" "$peer/bin/python" "$@"
if [[ ${1:-python} == python ]]; then
  PYTHONPATH=$root/build/python "$python" "$root/sim-tests/benchmark/in_python.py" "$root/build/tilesim"
fi
