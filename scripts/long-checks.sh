#!/usr/bin/env bash
# The checks that take too long for CI. Usage: long-checks.sh [board] [conda] [wheel] [arm] [cluster] [limits] [fuzz] [threads]; default: all.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

get_dependencies
build build tilesim_cli
export TILESIM=$root/build/tilesim
(($# > 0)) || set -- board conda wheel arm cluster limits fuzz threads
for name in "$@"; do
  echo "== $name" >&2
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  (
    # shellcheck source=/dev/null
    source "sim-tests/long/$name.sh"
  )
  rm -rf "$work"
done
