# shellcheck shell=bash
# Counts the faults of a model board that the golden suites expose.
build build tilesim_tests
build/sim-tests/tilesim_tests '[scores]'
