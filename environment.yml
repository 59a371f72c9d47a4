# The toolchain and libraries from conda-forge, for machines without apt or without root.
name: tilesim
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake
  - make
  - libboost-devel
  - fmt
  - catch2
  - gtest
  - tomlplusplus
  - mpfr
  - nlohmann_json
  - pugixml
  - libhwy
