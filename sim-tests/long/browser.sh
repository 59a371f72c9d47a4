# shellcheck shell=bash
# Opens the HTML report in a browser.
install_packages chromium
build build tilesim_tests
TILESIM_SKIP_NOTHING=1 build/sim-tests/tilesim_tests '[browser]'
