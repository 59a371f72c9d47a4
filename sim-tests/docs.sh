#!/usr/bin/env bash
# Runs each `sh` block of the README and the docs, where a line may end in "# exits with N". Each line of an `output`
# block must appear in what they print. Usage: docs.sh SOURCE BUILD [PYTHON]
set -euo pipefail
python=$(command -v "${3:-python3}" || true)
if ! command -v parallel >/dev/null || ! command -v gdb >/dev/null || ! "$python" -c 'import numpy'; then
  echo "GNU parallel, gdb or numpy is missing."
  [[ -n ${TILESIM_SKIP_NOTHING:-} ]] && exit 1 || exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ln -s "$1/traces" traces
python3() { "$python" "$@"; }
export -f python3
export python

blocks() { awk -v fence="$1" '/^```/ { inside = $0 == "```" fence; next } inside' "$2"; }

for page in "$1"/README.md "$1"/docs/*.md; do
  blocks sh "$page" | sed -E 's/ +# exits with ([0-9])$/ \&\& exit 9 || (($? == \1))/' >page.sh
  PATH=$2:$PATH bash -e page.sh >page.log 2>&1 || { cat page.log; echo "A command of $page failed."; exit 1; }
  blocks output "$page" | while IFS= read -r line; do
    grep -qF -e "$line" page.log || { cat page.log; echo "$page shows a line that was not printed: $line"; exit 1; }
  done
done

# The examples of the library compile.
{
  echo '#include <tilesim/kernel.hpp>'
  echo 'void examples(const char* text, const tilesim::Bytes& matrix_bytes) {'
  blocks cpp "$1/docs/install.md" | sed '/^#include/d; s/^const tilesim::Kernel/{ &/'
  echo '}}'
} | "${CXX:-c++}" -std=c++20 -fsyntax-only -I"$1/include" -x c++ -

# The example of a case file passes.
blocks toml "$1/docs/ci.md" >example.case.toml
sed s/%idx/%dst/ traces/rounding/tall_f16.pto >tall_f16.pto
"$2/tilesim" run tall_f16.pto --profile a5 --in src=gen:normal --out dst=exact.npy --out src=tall_f16.npy >page.log 2>&1
"$2/tilesim" run tall_f16.pto --profile a2a3 --in src=tall_f16.npy --out dst=rounded.npy >page.log 2>&1
"$2/tilesim" check example.case.toml
