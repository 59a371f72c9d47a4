# shellcheck shell=bash disable=SC2154
# Builds a wheel in conda-forge's environment, installs it away from the checkout, and tests it under numpy 2.
find_conda "For this check"
from_conda create "$work/env" cxx-compiler cmake ninja fmt libhwy python pip scikit-build-core pybind11 'numpy>=2' ml_dtypes pytest
in_env=("$manager" run --prefix "$work/env")
"${in_env[@]}" pip wheel --quiet --no-build-isolation --no-deps --wheel-dir "$work" .
"${in_env[@]}" pip install --quiet --no-deps "$work"/tilesim-*.whl
cd "$work" || exit
find env -path '*/tilesim/py.typed' | grep -q .
"${in_env[@]}" python -B -m pytest -q -p no:cacheprovider "$root/sim-tests/python"
