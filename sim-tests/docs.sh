#!/usr/bin/env bash
# Runs the code blocks of the README and the docs. Usage: docs.sh SOURCE BUILD [PYTHON]
#
#   sh                     is run here. A line may end in "# exits with N".
#   pto                    is saved first, under the name that its opening comment starts with.
#   output                 has lines that those commands print.
#   cpp, toml, json        are tried below.
#   python, pycon          are run by python/test_docs.py.
#   cmake                  is built by install/test.sh.
#   bash, yaml             build tilesim or need a cluster, so the checks in long/ run them.
set -euo pipefail
# shellcheck source=sim-tests/blocks.sh
source "$(dirname "$0")/blocks.sh"
source_dir=$1
python=$(command -v "${3:-python3}" || true)
if ! command -v parallel >/dev/null || ! command -v gdb >/dev/null || ! "$python" -c 'import numpy, pytest' || [[ ! -d $2/python ]]; then
  echo "GNU parallel, gdb, numpy, pytest or the Python module is missing."
  [[ -n ${TILESIM_SKIP_NOTHING:-} ]] && exit 1 || exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ln -s "$source_dir/traces" traces
PATH=$2:$PATH
export PYTHONPATH=$2/python PYTHONDONTWRITEBYTECODE=1
python3() { "$python" "$@"; }
export -f python3
export python

fail() {
  echo "$1"
  exit 1
}

# Leaves what the page's commands printed in page.log.
run_page() {
  awk '/^```/ { if (fence == "```pto") print "END"; fence = $0; is_first = 1; next }
       fence == "```pto" && is_first { print "cat >" $2 " <<\\END" }
       fence == "```pto" || fence == "```sh" { print; is_first = 0 }' "$1" |
    sed -E 's/ +# exits with ([0-9])$/ \&\& exit 9 || (($? == \1))/' >page.sh
  bash -e page.sh >page.log 2>&1 || fail "$(cat page.log)"$'\n'"A command of $1 failed."
  blocks output "$1" | while IFS= read -r line; do
    grep -qF -e "$line" page.log || fail "$(cat page.log)"$'\n'"$1 shows a line that was not printed: $line"
  done
}

for page in "$source_dir"/README.md "$source_dir"/docs/*.md; do
  unknown=$(awk '/^ *```/ && fences++ % 2 == 0 && $1 !~ /^```(sh|pto|output|cpp|toml|json|python|pycon|cmake|bash|yaml)$/' "$page")
  [[ -z $unknown ]] || fail "$page has a block that no check runs: $unknown"
  run_page "$page"
done

# The example of each diagnostic gives that diagnostic.
tilesim explain | sed -n '2,/^The instructions/s/^  //p' | while read -r id; do
  grep -qF "(diagnostics/$id.md)" "$source_dir/docs/diagnostics.md" || fail "docs/diagnostics.md lacks $id."
  tilesim explain "$id" >"$id.md"
  run_page "$id.md"
  grep -qF "[$id]" page.log || fail "$(cat page.log)"$'\n'"The example of $id does not give it."
done

# The docs mention every flag, and the manual page every command.
for command in $(tilesim --help | sed -nE 's/^  ([a-z]+)  .*/\1/p'); do
  grep -qE "^\.BI? \"?$command\b" "$source_dir/docs/tilesim.1" || fail "The manual page lacks $command."
  for flag in $(tilesim "$command" --help | grep -oE '^  (-. \[ )?--[a-z-]+' | grep -oE -e '--.*'); do
    grep -qE -e "$flag\b" "$source_dir"/docs/*.md || fail "The docs lack $flag of $command."
  done
done

# The report in the docs is a part of the one that their commands wrote.
blocks json "$source_dir/docs/commands.md" | python3 -c '
import json, sys
def within(part, whole):
    if isinstance(part, dict):
        return all(within(value, whole[key]) for key, value in part.items())
    if isinstance(part, list):
        return all(any(within(item, other) for other in whole) for item in part)
    return part == whole
sys.exit(not within(json.load(sys.stdin), json.load(open("report.json"))))' || fail "docs/commands.md shows another report."

# The examples of the library compile, and the excerpts of the source are current.
{
  echo '#include <tilesim/kernel.hpp>'
  echo 'void examples(const char* text, const tilesim::Bytes& matrix_bytes) {'
  blocks cpp "$source_dir/docs/install.md" | sed '/^#include/d; s/^const tilesim::Kernel/{ &/'
  echo '}}'
} | "${CXX:-c++}" -std=c++20 -fsyntax-only -I"$source_dir/include" -x c++ -
blocks cpp "$source_dir/docs/architecture.md" | while read -r line; do
  grep -rqF -e "$line" "$source_dir/src" || fail "docs/architecture.md quotes a line that the source lacks: $line"
done

# The example of a case file passes.
blocks toml "$source_dir/docs/ci.md" >example.case.toml
cp traces/models/*.{pto,csv} .
sed s/%idx/%dst/ traces/rounding/tall_f16.pto >tall_f16.pto
tilesim run tall_f16.pto --profile a5 --in src=gen:normal --out dst=exact.npy --out src=tall_f16.npy >page.log 2>&1
tilesim run tall_f16.pto --profile a2a3 --in src=tall_f16.npy --out dst=rounded.npy >page.log 2>&1
tilesim check example.case.toml
