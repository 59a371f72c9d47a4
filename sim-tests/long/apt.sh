# shellcheck shell=bash disable=SC2154
# The README's two commands on a copy of the checkout, with Debian's packages.
copy_checkout "$work"
cd "$work" || exit
bash -ec "$(blocks bash README.md)"
test ! -e .conda-env
