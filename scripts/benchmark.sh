#!/usr/bin/env bash
# Prints the figures of docs/performance.md. Usage: benchmark.sh PYTHON_WITH_NUMPY
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

get_dependencies
build build tilesim_benchmark -DTILESIM_BUILD_BENCHMARKS=ON
exec "$root/build/sim-tests/tilesim_benchmark" "${@:-python3}"
