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

# Most of the time goes into the standard headers, so the sources are checked in a few large batches.
cmake -B build-tidy -DTILESIM_BUILD_TESTS=OFF >/dev/null # It writes a header.
batch() {
  local file count=0
  for file in "${@:2}"; do
    grep -owm 1 -e '^int main' -e LLVMFuzzerTestOneInput "$file" | sed "s/^int //; s/.*/#define & entry_$count/" || true
    printf '#include "%s"\n#undef main\n#undef LLVMFuzzerTestOneInput\n' "$root/$file"
    count=$((count + 1))
done >"build-tidy/batch_$1.cpp"
}
shopt -s globstar extglob
rm -f build-tidy/batch_*
batch 1 src/{base,numeric,ir,machine,isa,checks,device,emit,program,interp,api}/**/!(*_simd).cpp
batch 2 sim-tests/{support,oracle,spec,faults,interleavings}/**/*.cpp
batch 3 src/{data,report,cases,golden,console,cli,cxx}/**/*.cpp
batch 4 sim-tests/{base,numeric,lanes,ir,isa,checks,run,harness,cli,vendor,bounds}/**/*.cpp sim-tests/cpp/*.cpp
batch 5 sim-tests/{benchmark,fuzz}/*.cpp python/core.cpp
printf '%s\n' build-tidy/batch_*.cpp src/**/*_simd.cpp | xargs -d '\n' -P "$jobs" -I FILE clang-tidy --quiet FILE -- -std=c++20 \
  -Iinclude -Isrc -Isim-tests -Ibuild-tidy/generated -DTILESIM_ONE_TARGET -DTILESIM_{VERSION,CLI,SOURCE_DIR,TEST_CXX}='""' \
  -isystem "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')" 2> >(grep -v ' generated\.$' >&2)
clang-tidy --quiet sim-tests/install/client/*.cpp -- -std=c++20 -Iinclude 2>/dev/null

# Kernels are checked without the items of their launches, which clang cannot read. That leaves their streams unused.
# Their shapes are small constants, and their assertions compare equal things on purpose.
mkdir -p build-tidy/sim-tests
for file in sim-tests/cpp/programs/* traces/cpp/*.* traces/cpp/mixed/*; do perl -0pe 's{/\*.*?\*/}{}g; s/(?<!operator)<<<.*?>>>//gs; s/^typedef struct.*?_t;//ms; s/asm volatile.*?;//gs; s/^#error.*//gm' "$file" >"build-tidy/sim-tests/${file##*/}"; done
printf '%s\n' build-tidy/sim-tests/*.cpp | xargs -d '\n' -P "$jobs" -I FILE clang-tidy --quiet FILE \
  --checks=-misc-unused-parameters,-bugprone-implicit-widening-of-multiplication-result,-misc-redundant-expression -- -std=c++17 \
  -Iinclude/tilesim/compat -D__PTO_AUTO__ -D__NPU_ARCH__=2201 2> >(grep -v ' generated\.$' >&2)
