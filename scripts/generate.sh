#!/usr/bin/env bash
# Writes anew what follows from the instructions' declarations: the tables of the instruction reference, the C++
# declarations of the plain elementwise instructions, and ops.pyi.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

get_dependencies
get_python
build build all -DTILESIM_BUILD_TESTS=ON -DTILESIM_BUILD_PYTHON=ON -DPython_EXECUTABLE="$python"
TILESIM_GENERATE=1 build/sim-tests/tilesim_tests '[generated]'
stubs=$(PYTHONPATH=build/python "$python" -B -c 'import tilesim._instruction as one; print(one.stubs())')
printf '%s\n' "$stubs" >python/tilesim/ops.pyi
