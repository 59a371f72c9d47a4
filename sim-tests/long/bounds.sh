# shellcheck shell=bash
# The error bounds against boards with random legal errors. It prints how many elements it checked.
build build tilesim_tests
TILESIM_TEST_SCALE=40 build/sim-tests/tilesim_tests '[bounds]'
