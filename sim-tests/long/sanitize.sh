# shellcheck shell=bash
# Every group of tests under ASan and UBSan.
scripts/sanitize.sh all
