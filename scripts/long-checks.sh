#!/usr/bin/env bash
# The checks that take too long for CI. Usage: long-checks.sh [NAME...], with the names of sim-tests/long; default: all.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
# shellcheck source=sim-tests/blocks.sh
source "$root/sim-tests/blocks.sh"
cd "$root"

# Copies the checkout into a folder, as a fresh clone of it would be.
copy_checkout() {
  mkdir -p "$1"
  (cd "$root" && git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$1")
}

get_dependencies
build build tilesim_cli
export TILESIM=$root/build/tilesim
(($# > 0)) || set -- apt conda packages fetch wheel board bounds scores browser arm cluster limits fuzz sanitize threads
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
