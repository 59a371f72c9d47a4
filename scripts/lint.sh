#!/usr/bin/env bash
# clang-format, clang-tidy, shellcheck, ruff and mypy, on the sources and the tests.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

get_dependencies
install_packages git clang clang-format clang-tidy libgtest-dev shellcheck
get_python
git ls-files -z --cached --others --exclude-standard '*.cpp' '*.hpp' '*.h' | xargs -0 clang-format --dry-run --Werror
git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck -x

find_conda "For ruff, which Debian lacks"
[[ -x build-lint/bin/pytest ]] || from_conda create "$root/build-lint" ruff=0.16 mypy=2.3 numpy=2.4 pytest
build-lint/bin/ruff check --quiet --no-cache
build-lint/bin/ruff format --quiet --no-cache --check
build-lint/bin/mypy --no-error-summary --cache-dir build-lint/cache python/tilesim python/command.py sim-tests/benchmark

# The batches of the unity build are checked, so each header is parsed once for many files.
cmake -B build-tidy -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DTILESIM_BUILD_BENCHMARKS=ON \
  -DTILESIM_BUILD_PYTHON=ON -DPython_EXECUTABLE="$python" -DTILESIM_BUILD_FUZZERS=ON -DTILESIM_BATCH_SIZE=60 \ -DCMAKE_CXX_FLAGS=-DTILESIM_ONE_TARGET >/dev/null
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build-tidy/compile_commands.json |
  xargs -d '\n' -n 1 -P "$jobs" clang-tidy --quiet -p build-tidy 2> >(grep -v ' generated\.$' >&2)
clang-tidy --quiet sim-tests/install/client/*.cpp -- -std=c++20 -Iinclude 2>/dev/null

# Kernels are checked without the items of their launches, which clang cannot read. That leaves their streams unused.
# Their shapes are small constants, and their assertions compare equal things on purpose.
mkdir -p build-tidy/sim-tests
for file in sim-tests/cpp/programs/* traces/cpp/*; do perl -0pe 's{/\*.*?\*/}{}g; s/(?<!operator)<<<.*?>>>//gs; s/^typedef struct.*?_t;//ms; s/asm volatile.*?;//gs; s/^#error.*//gm' "$file" >"build-tidy/sim-tests/${file##*/}"; done
printf '%s\n' build-tidy/sim-tests/*.cpp | xargs -d '\n' -P "$jobs" -I FILE clang-tidy --quiet FILE \
  --checks=-misc-unused-parameters,-bugprone-implicit-widening-of-multiplication-result,-misc-redundant-expression -- -std=c++17 \
  -Iinclude/tilesim/compat -D__PTO_AUTO__ -D__NPU_ARCH__=2201 2> >(grep -v ' generated\.$' >&2)
