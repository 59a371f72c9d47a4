# shellcheck shell=bash disable=SC2154
# The README's two commands on a copy of the checkout, with conda-forge's toolchain and libraries, and without root.
copy_checkout "$work/tilesim"
as_user=()
if ((EUID == 0)); then
  chown -R nobody "$work"
  as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups env "HOME=$work" "MAMBA_ROOT_PREFIX=$work/mamba")
fi
cd "$work/tilesim" || exit
TILESIM_USE_CONDA=1 "${as_user[@]}" bash -ec "$(blocks bash README.md)"
ldd build/tilesim | grep "\.conda-env/lib/libboost_program_options"
