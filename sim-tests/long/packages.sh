# shellcheck shell=bash disable=SC2154
# The commands of docs/install.md, and the workflow of docs/ci.md, on a copy of the checkout.
install_packages dpkg-dev file
copy_checkout "$work/tilesim"
cd "$work/tilesim" || exit
HOME=$work bash -ec "$(blocks bash docs/install.md)"
ls build/packages/tilesim_*.deb build/packages/tilesim-*.tar.gz

cd "$work" || exit
blocks yaml tilesim/docs/ci.md >workflow.yml
find_conda "For actionlint"
from_conda create "$work/env" actionlint
env/bin/actionlint workflow.yml
cp -r tilesim/traces kernels
bash -ec "$(sed -n 's/^ *- run: //p' workflow.yml)"
test -s report.xml -a -s report.html
