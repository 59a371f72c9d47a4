# shellcheck shell=bash disable=SC2154
# The two README commands on a copy of the checkout, with conda-forge's toolchain and libraries.
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$work"
TILESIM_USE_CONDA=1 "$work/scripts/run.sh"
"$work/scripts/test.sh"
ldd "$work/build/tilesim" | grep "\.conda-env/lib/libboost_program_options"
