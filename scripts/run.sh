#!/usr/bin/env bash
# Gets the dependencies, builds build/tilesim and build/tilesim-c++, and runs the first: with the given arguments, or else `check traces`.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

get_dependencies
build build tilesim_commands -DCMAKE_TARGET_MESSAGES=OFF
if (($# == 0)); then
  cd "$root"
  set -- check traces
fi
exec "$root/build/tilesim" "$@"
