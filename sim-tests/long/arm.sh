# shellcheck shell=bash disable=SC2154
# Cross-compiles for aarch64, and holds what that build writes under qemu-user against the native one.
install_packages g++-aarch64-linux-gnu qemu-user

# The Arm libraries are unpacked beside the build, through an apt state of its own, and not installed.
sysroot=$root/build-arm/sysroot
if [[ ! -d $sysroot ]]; then
  mkdir -p "$work/lists/partial" "$work/debs" "$root/build-arm"
  apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o APT::Architecture=arm64
    -o APT::Architectures=arm64 -o Dir::State::status=/dev/null -o APT::Sandbox::User="$(id -un)")
  boost=$(dpkg-query -W -f '${Depends}' libboost-program-options-dev | grep -o 'libboost[^ ,]*')
  version=${boost//[!0-9.]/}
  fmt=$(dpkg-query -W -f '${Depends}' libfmt-dev | grep -o 'libfmt[0-9]*')
  "${apt[@]}" update
  (cd "$work/debs" && "${apt[@]}" download "$boost" "libboost$version-dev" "libboost-program-options$version.0" \
    libfmt-dev "$fmt" libhwy-dev libhwy1 libpugixml-dev libpugixml1v5 libtomlplusplus-dev libtomlplusplus3 nlohmann-json3-dev)
  for package in "$work"/debs/*.deb; do dpkg-deb --extract "$package" "$work/sysroot"; done
  mv "$work/sysroot" "$sysroot"
fi
build build-arm tilesim_cli -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DTILESIM_BUILD_TESTS=OFF \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_FIND_ROOT_PATH="$sysroot" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY

outputs_of() {
  local into=$work/$1
  shift
  mkdir "$into"
  "$@" check traces --strict --json "$into/traces.json"
  "$@" golden --profile a2a3,a5 --suite full --op all -o "$into/suite"
  "$@" golden --profile a5 --dtype u8,i16,f16,bf16,f32 --shape 64x64 --data random,normal,ties,edge,diagonal -o "$into/sweep"
}
outputs_of native "$TILESIM"
outputs_of arm qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$sysroot/usr/lib/aarch64-linux-gnu" build-arm/tilesim
diff -r "$work/native" "$work/arm"
echo "aarch64 wrote the same $(find "$work/arm" -type f | wc -l) files."
