# shellcheck shell=bash disable=SC2034
# What the other scripts share: gets the dependencies, and builds. It writes only to stderr.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(($(nproc) < 8 ? $(nproc) : 8))
toolchain=()

# Installs those of the Debian packages that are missing. Fails if there is no apt, or no way to be root.
install_packages() {
  command -v apt-get >/dev/null || return 1
  local missing=() as_root=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing Debian packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    command -v sudo >/dev/null && sudo true || return 1
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Sets `manager` to a program that installs from conda-forge.
find_conda() {
  manager=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "$1, tilesim needs micromamba, mamba or conda on the PATH." >&2
    exit 2
  }
}

# from_conda create|install PREFIX PACKAGE...
from_conda() {
  "$manager" "$1" --yes --quiet --prefix "$2" --override-channels -c conda-forge "${@:3}" >&2
}

use_conda() {
  local prefix=$root/.conda-env
  find_conda "Without apt and root"
  if ! cmp -s "$root/environment.yml" "$prefix/environment.yml"; then
    echo "Installing the packages of environment.yml from conda-forge into $prefix" >&2
    rm -rf "$prefix"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$manager" env create --quiet --prefix "$prefix" --file "$root/environment.yml" >&2
    cp "$root/environment.yml" "$prefix/"
  fi
  toolchain=("$manager" run --prefix "$prefix")
}

# A checkout stays with conda-forge once it has used it. TILESIM_USE_CONDA=1 chooses it from the start.
get_dependencies() {
  if [[ -n ${TILESIM_USE_CONDA:-} || -d $root/.conda-env ]] ||
    ! install_packages g++ make cmake catch2 libboost-program-options-dev libfmt-dev libhwy-dev libmpfr-dev libpugixml-dev \
      libtomlplusplus-dev nlohmann-json3-dev; then
    use_conda
  fi
}

# Sets `python` to an interpreter with numpy and pytest, whose module can be built.
get_python() {
  if ((${#toolchain[@]} == 0)) && install_packages python3-dev python3-numpy python3-pytest pybind11-dev; then
    python=/usr/bin/python3
    return
  fi
  use_conda
  python=$root/.conda-env/bin/python
  "$python" -c 'import ml_dtypes, pytest' 2>/dev/null || from_conda install "$root/.conda-env" numpy ml_dtypes pytest pybind11
}

# Puts ml_dtypes beside the module in build/python, if `python` lacks it. Debian 12 has no such package, so this takes
# conda-forge's build for the same Python and numpy.
get_ml_dtypes() {
  local folder=$root/build/python prefix=$root/build-ml-dtypes versions
  PYTHONPATH=$folder "$python" -c 'import ml_dtypes' 2>/dev/null && return
  manager=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  read -ra versions < <("$python" -c 'import numpy, sys
print("python=%d.%d" % sys.version_info[:2], "numpy=" + numpy.__version__.rsplit(".", 1)[0])')
  rm -rf "$prefix"
  from_conda create "$prefix" --no-deps "${versions[@]}" ml_dtypes || return 1
  mkdir -p "$folder"
  ln -sfn "$prefix/lib/${versions[0]/=/}/site-packages/ml_dtypes" "$folder/ml_dtypes"
}

# build FOLDER TARGET [CMAKE_FLAG...]
build() {
  if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DEPEND=1; fi
  "${toolchain[@]}" cmake -S "$root" -B "$root/$1" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release "${@:3}" >/dev/null
  "${toolchain[@]}" cmake --build "$root/$1" --parallel "$jobs" --target "$2" >&2
}
