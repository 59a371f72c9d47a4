# shellcheck shell=bash
# blocks FENCE PAGE prints the code blocks of a Markdown page that are marked with that language.
blocks() { awk -v fence="$1" '/^ *```/ { inside = $1 == "```" fence; next } inside' "$2"; }
