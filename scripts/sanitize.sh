#!/usr/bin/env bash
# The tests under ASan and UBSan. Without the argument `all`, it leaves out the slowest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

get_dependencies
# clang instruments much faster, and shows that a second compiler takes the code without a warning.
install_packages clang libclang-rt-dev
build build-asan all -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DTILESIM_WERROR=ON -DTILESIM_BATCH_SIZE=60 \
  -DCMAKE_CXX_FLAGS=-DTILESIM_ONE_TARGET -DTILESIM_SANITIZE=address,undefined
selection=()
if [[ ${1:-} != all ]]; then
  selection=(--tests-regex '^(cli|rest)$')
  export TILESIM_TEST_SCALE=0.25
fi
"${toolchain[@]}" ctest --test-dir build-asan --parallel "$jobs" --output-on-failure "${selection[@]}"
