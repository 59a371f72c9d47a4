# shellcheck shell=bash disable=SC2154,SC2016
# Installs the module as docs/python.md says, with conda-forge's build tools, and tests it under numpy 2.
find_conda "For this check"
from_conda create "$work/env" cxx-compiler cmake ninja fmt libhwy libboost-devel nlohmann_json pugixml tomlplusplus python pip scikit-build-core pybind11 'numpy>=2' ml_dtypes pytest
in_env=("$manager" run --prefix "$work/env")
# To pip, 0 here means no isolation, so it takes the build's requirements from this environment.
PIP_NO_BUILD_ISOLATION=0 PIP_NO_INDEX=1 "${in_env[@]}" bash -ec "$(blocks bash docs/python.md)"
cd "$work" || exit
find env -path '*/tilesim/py.typed' | grep -q .
"${in_env[@]}" bash -ec 'tilesim --version; tilesim-c++ --help; "$(tilesim-c++ --print-bisheng-folder)/bisheng" --version' >/dev/null
"${in_env[@]}" python -B -m pytest -q -p no:cacheprovider "$root/sim-tests/python"
