#!/usr/bin/env bash
# Installs and packs a build, runs its main job from outside the checkout, and builds a client.
set -euo pipefail
# shellcheck source=sim-tests/blocks.sh
source "$(dirname "$0")/../blocks.sh"
source_dir=$1
build_dir=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$build_dir" --prefix "$work/in stalled" >/dev/null
"in stalled/bin/tilesim" check "in stalled/share/tilesim/traces" --filter tmp
test -s "in stalled/share/man/man1/tilesim.1"

cpack --config "$build_dir/CPackConfig.cmake" -G TGZ -B packages >/dev/null
mkdir unpacked
tar -xzf packages/tilesim-*.tar.gz -C unpacked --strip-components 1
unpacked/bin/tilesim explain tmp-overrun >/dev/null
# A .deb can only name libraries that came from Debian packages.
if [[ -z ${CONDA_PREFIX:-} ]] && command -v dpkg-shlibdeps >/dev/null; then
  cpack --config "$build_dir/CPackConfig.cmake" -G DEB -B packages >/dev/null
  dpkg-deb --field packages/tilesim_*.deb Depends | grep libboost-program-options
  dpkg-deb --extract packages/tilesim_*.deb deb
  deb/usr/bin/tilesim check deb/usr/share/tilesim/traces --filter tmp
fi

cmake -S "$source_dir/sim-tests/install/client" -B found -DCMAKE_PREFIX_PATH="$work/in stalled" >/dev/null
cmake --build found --parallel 2 >/dev/null
found/client
found/floats

# C++ kernels, by the command, as bisheng, and through the CMake package.
examples="$work/in stalled/share/tilesim/traces/cpp"
export TILESIM_OPTIONS='--profile a2a3 --strict'
"$(unpacked/bin/tilesim-c++ --print-bisheng-folder)/bisheng" -fPIC -shared "$examples/argmax_kernel.cpp" -o libkernel.so
"in stalled/bin/tilesim-c++" "$examples/argmax_test.cpp" ./libkernel.so -lgtest -lgtest_main -pthread -o by-hand
./by-hand
cmake -S "$source_dir/sim-tests/install/kernels" -B kernels -DCMAKE_PREFIX_PATH="$work/in stalled" -DEXAMPLES="$examples" >/dev/null
cmake --build kernels --parallel 2 >/dev/null
kernels/client

# The CMake snippets of the docs.
mkdir snippets
cp -r "$examples"/* snippets
cp "$source_dir/sim-tests/install/client/client.cpp" snippets/my_tests.cpp
{
  printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(snippets LANGUAGES CXX)'
  for page in "$source_dir"/docs/*.md; do blocks cmake "$page"; done
} >snippets/CMakeLists.txt
cmake -S snippets -B snippets/build -DCMAKE_PREFIX_PATH="$work/in stalled" >/dev/null
cmake --build snippets/build --parallel 2 >/dev/null
snippets/build/argmax
snippets/build/my_tests
