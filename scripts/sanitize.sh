#!/usr/bin/env bash
# The tests under ASan and UBSan, then the threaded commands under TSan.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

get_dependencies
# clang instruments much faster, and shows that a second compiler takes the code without a warning.
install_packages clang libclang-rt-dev
unoptimised=(-DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DTILESIM_WERROR=ON)
build build-asan all "${unoptimised[@]}" -DTILESIM_SANITIZE=address,undefined
"${toolchain[@]}" ctest --test-dir build-asan --parallel "$jobs" --output-on-failure --exclude-regex faults

build build-tsan tilesim_cli "${unoptimised[@]}" -DTILESIM_SANITIZE=thread -DTILESIM_BUILD_TESTS=OFF
# TSan cannot start where the kernel randomises addresses too widely, unless that may be switched off.
threaded=(build-tsan/tilesim)
"${threaded[@]}" --version >/dev/null 2>&1 || threaded=(setarch -R build-tsan/tilesim)
if ! "${threaded[@]}" --version >/dev/null; then
  echo "TSan does not run on this machine, so it is left out." >&2
  exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${threaded[@]}" golden --profile a2a3,a5 --suite probes --jobs 4 -o "$work"
"${threaded[@]}" check "$work" traces/{forms,hazards,tmp} --jobs 4
