#!/usr/bin/env bash
# Each folder of the sources may include only the folders named beside it, and has the namespace of its name.
# Only isa and golden's cases may know an instruction by name. Usage: layers.sh SRC
set -euo pipefail
cd "$1"

core='base|numeric|machine'
harness="$core|data|report"
declare -A allowed=(
  [base]='base'
  [numeric]='base|numeric'
  [machine]=$core
  [isa]="$core|isa"
  [checks]="$core|checks"
  [device]="$core|isa|checks|device"
  [emit]="$core|isa|checks|emit"
  [ir]="$core|ir"
  [program]="$core|isa|ir|program"
  [interp]="$core|isa|checks|device|ir|program|interp"
  [api]="$core|isa|device|ir|program|interp|api"
  [data]="$core|data"
  [report]=$harness
  [cases]="$harness|cases"
  [golden]="$harness|isa|emit|cases|golden"
  [console]="$harness|cases|console"
  [cli]="$harness|isa|cases|golden|console|cli"
  [cxx/runtime]="$harness|isa|checks|device|emit|cases|golden|console|cxx/runtime"
  [cxx/compiler]='base|data|console|cxx/compiler'
)
status=0
complain() {
  echo "$1" >&2
  status=1
}

for folder in */ cxx/*/; do
  layer=${folder%/}
  [[ $layer == cxx ]] && continue
  if grep -rnE '^#include "[a-z]+/' "$layer" | grep -vE "#include \"(tilesim|hwy|${allowed[$layer]:?is no known layer})/"; then
    complain "$layer may include only: ${allowed[$layer]}"
  fi
  if grep -rnE '^namespace tilesim::' "$layer" | grep -vE "tilesim::(inline )?(${layer#*/}|lanes|limits|compat)\b"; then
    complain "The namespace of $layer must have that name."
  fi
done

mnemonics=$(grep -ohE '^\| `[a-z0-9_]+ ins' ../docs/instructions.md | cut -c4- | cut -d' ' -f1 | sort -u | paste -sd'|')
if grep -rnE "(==|!=|_with\() ?\"(pto\.)?(${mnemonics:?})\"" --exclude-dir=isa .; then
  complain "Give the instruction a property, instead of comparing its name."
fi
exit "$status"
