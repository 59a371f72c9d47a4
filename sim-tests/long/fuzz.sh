# shellcheck shell=bash disable=SC2154
# libFuzzer under ASan and UBSan, for FUZZ_SECONDS (default 600) on each reader. Findings stay in build-fuzz.
install_packages clang libclang-rt-dev
for reader in trace npy table options rewriter; do
  build build-fuzz "fuzz_$reader" -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only" \
    -DTILESIM_BUILD_TESTS=OFF -DTILESIM_BUILD_FUZZERS=ON -DTILESIM_SANITIZE=address,undefined,fuzzer-no-link
done

cd build-fuzz || exit
mkdir -p corpus/{trace,npy,table,options,rewriter}
cp --backup=numbered "$root"/traces/*/*.pto corpus/trace
# These bring every attribute, and the instructions that follow index data.
"$TILESIM" golden --profile a5 --suite smoke --op all -o "$work/g" >/dev/null
cp --backup=numbered "$work"/g/*/kernel.pto corpus/trace
cp "$root"/sim-tests/cpp/programs/*.cpp corpus/rewriter
echo "--profile=a5 --semantics manual --strict --saturate --log --json 'a b.json' --record dir" >corpus/options/seed
# The first byte of a data seed picks the element type: 4 is i32 and 10 is f32.
for format in npy csv; do
  "$TILESIM" run "$root/traces/forms/sync_index.pto" --profile a5 --in src=gen:edge --out "src=$work/10.$format" --out "idx=$work/4.$format" >/dev/null 2>&1
  for elem in 4 10; do
    { printf '%b' "\\x$(printf %02x $elem)"; cat "$work/$elem.$format"; } >"corpus/${format/csv/table}/seed-$elem"
  done
done
printf '%s\n' trace npy table options rewriter | xargs -P 5 -I {} sh -c \
  "sim-tests/fuzz_{} corpus/{} -max_total_time=${FUZZ_SECONDS:-600} -timeout=20 -max_len=8192 2>{}.log; status=\$?; tail -1 {}.log; exit \$status"
