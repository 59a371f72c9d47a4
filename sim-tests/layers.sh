#!/usr/bin/env bash
# Each folder of the sources may include only the folders named beside it. Usage: layers.sh SRC
set -euo pipefail
cd "$1"

core='base|numeric|machine'
harness='base|numeric|machine|data|report'
declare -A allowed=(
  [base]='base'
  [numeric]='base|numeric'
  [machine]=$core
  [isa]="$core|isa"
  [device]="$core|isa|device"
  [ir]="$core|ir"
  [script]="$core|isa|device|script"
  [program]="$core|isa|ir|program"
  [interp]="$core|isa|device|ir|program|interp"
  [api]="$core|isa|device|script|ir|program|interp|api"
  [data]="$core|data"
  [report]=$harness
  [cases]="$harness|cases"
  [golden]="$harness|isa|script|cases|golden"
  [cli]="$harness|isa|script|cases|golden|cli"
  [runtime]="$harness|isa|device|script|cases|golden|cli|runtime"
  [rewrite]='base|rewrite'
  [wrapper]='base|data|cli|rewrite|wrapper'
)
status=0
for folder in */; do
  layer=${folder%/}
  if grep -rnE '^#include "[a-z]+/' "$layer" | grep -vE "#include \"(tilesim|hwy|${allowed[$layer]:?is no known layer})/"; then
    echo "$layer may include only: ${allowed[$layer]}" >&2
    status=1
  fi
done
exit "$status"
