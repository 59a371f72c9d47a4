#!/usr/bin/env bash
# clang-format, clang-tidy and shellcheck, on the sources and the tests.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

get_dependencies
install_packages git clang clang-format clang-tidy shellcheck
git ls-files -z --cached --others --exclude-standard '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror
git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck -x

# The batches of the unity build are checked, so each header is parsed once for a dozen files.
cmake -B build-tidy -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DTILESIM_BUILD_BENCHMARKS=ON \
  -DTILESIM_BUILD_FUZZERS=ON -DCMAKE_CXX_FLAGS=-DTILESIM_ONE_TARGET >/dev/null
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build-tidy/compile_commands.json | grep -v support/main.cpp |
  xargs -d '\n' -n 1 -P "$jobs" clang-tidy --quiet -p build-tidy 2> >(grep -v ' generated\.$' >&2)
clang-tidy --quiet sim-tests/install/client/client.cpp -- -std=c++20 -Iinclude 2>/dev/null
