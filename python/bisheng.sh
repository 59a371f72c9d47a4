#!/bin/sh
# A wheel cannot hold a link.
exec "$(dirname "$0")/../tilesim-c++" "$@"
