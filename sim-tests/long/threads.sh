# shellcheck shell=bash disable=SC2154
# The threaded commands under TSan.
install_packages clang libclang-rt-dev
build build-tsan tilesim_cli -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-DTILESIM_ONE_TARGET \
  -DTILESIM_SANITIZE=thread -DTILESIM_BUILD_TESTS=OFF
# TSan cannot start where the kernel randomises addresses too widely, unless that may be switched off.
threaded=(build-tsan/tilesim)
"${threaded[@]}" --version >/dev/null 2>&1 || threaded=(setarch -R build-tsan/tilesim)
if ! "${threaded[@]}" --version >/dev/null; then
  echo "TSan does not run on this machine, so nothing was checked." >&2
  exit 1
fi
"${threaded[@]}" golden --profile a2a3,a5 --suite probes --jobs 4 -o "$work"
"${threaded[@]}" check "$work" traces/{forms,hazards,tmp} --jobs 4
for step in 16 1; do
  "${threaded[@]}" run traces/sync/block_words.pto --profile a5 --in step=$step --blocks 64 --jobs 4 || (($? == step))
done
cmake --build build-tsan --parallel "$jobs" --target tilesim_cxx >&2
TILESIM_CXX='clang++ -fsanitize=thread' "${threaded[@]/%tilesim/tilesim-c++}" -pthread sim-tests/cpp/programs/launches.cpp -o "$work/launches"
TEST_PROFILE=a5 TILESIM_OPTIONS="--profile a5 --json $work/report.json" "${threaded[@]/%build-tsan\/tilesim/$work/launches}"
"${threaded[@]}" check traces/models/attention.case.toml --jobs 4
TILESIM_CXX='clang++ -fsanitize=thread' "${threaded[@]/%tilesim/tilesim-c++}" --cce-aicore-arch=dav-c310 sim-tests/cpp/programs/mixed.cpp -o "$work/mixed"
"${threaded[@]/%build-tsan\/tilesim/$work/mixed}"
"${threaded[@]/%build-tsan\/tilesim/$work/mixed}" no-push || (($? == 1))
