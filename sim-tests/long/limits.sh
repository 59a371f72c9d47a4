# shellcheck shell=bash disable=SC2154
# Input past each limit must be refused by name, within 1 GiB of memory and 30 seconds.
cd "$work" || exit
refused() {
  local says=$1 status=0 start=$SECONDS
  shift
  (ulimit -v 1048576 && timeout 30 "$TILESIM" "$@") >out.txt 2>&1 || status=$?
  if ((status != 2)) || ! grep -q -- "$says" out.txt; then
    echo "tilesim $* exited with $status, and should have said: $says" >&2
    head -c 2000 out.txt >&2
    exit 1
  fi
  echo "$((SECONDS - start)) s: $says"
}
repeat() { awk -v count="$1" -v text="$2" 'BEGIN { for (i = 0; i < count; ++i) printf text, i, i + 1, i + 1 }'; }
trace() {
  cat >k.pto
  refused "$1" run k.pto --profile a2a3 "${@:2}"
}

truncate -s 65M large.pto
refused "limit of 64 MiB" lint large.pto
repeat 100000 'module {' | trace "nesting"
{ printf '%%t = pto.alloc_tile {a = '; repeat 1000000 '['; } | trace "nesting"
{ printf '%%t = pto.alloc_tile {'; repeat 1000000 'a%d = 1, '; } | trace "limit of 256 attributes"
repeat 1100000 '.const %%c%d = 1 : index\n' | trace "limit of 1000000"
{
  repeat 40 'func.func @f%d() { call @f%d() : () -> ()\n call @f%d() : () -> ()\n return }\n'
  echo 'func.func @f40() { return }'
} | trace "limit of 1000000 ops"
echo '%t = pto.alloc_tile : !pto.tile<99999999x8xf32>' | trace "limit of 16777216"
echo '.const %t = true scf.while : () -> () { scf.condition(%t) } do { scf.yield }' | trace "limit of 100000000 steps"
echo '.const %t = true scf.while : () -> () { scf.condition(%t) } do {
  %i = tcolargmax %s : !pto.tile<2x8xf32> -> !pto.tile<1x8xi32> }' | trace "limit of 100000000 steps" --in s=gen:ties
refused "limit of 4096 MiB" run "$root/traces/kernels/tall_f32.pto" --profile a5 --in x=gen:ties --in rows=100000000
refused "no memory left" run "$root/traces/kernels/tall_f32.pto" --profile a5 --in x=gen:ties --in rows=10000000
truncate -s 5G large.bin large.csv
refused "limit of 4096 MiB" run "$root/traces/forms/sync_index.pto" --profile a5 --in src=large.bin
refused "limit of 1024 MiB" run "$root/traces/forms/sync_index.pto" --profile a5 --in src=large.csv
repeat 1000000 'a.' >deep.case.toml
refused "nesting limit" check deep.case.toml
repeat 1000000 '[' >deep.json
refused "nesting limit" merge deep.json
refused "limit of 10000 cases" golden --profile a5 --dtype f16 --shape "$(seq -s x16, 200)x16" --seed "$(seq -s , 200)" -o g
