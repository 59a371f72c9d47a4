#!/usr/bin/env bash
# Gets the dependencies, builds, and runs every test. Arguments go to CMake.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

get_dependencies
get_python
get_ml_dtypes || echo "Without ml_dtypes, the Python tests of bf16 are skipped." >&2
install_packages git ccache  dpkg-dev file gdb libgtest-dev parallel || echo "A test whose tool is missing is skipped." >&2
build build all -DTILESIM_BUILD_TESTS=ON -DTILESIM_BUILD_PYTHON=ON -DPython_EXECUTABLE="$python" "$@"
"${toolchain[@]}" ctest --test-dir "$root/build" --parallel "$jobs" --output-on-failure
