cmake_minimum_required(VERSION 3.22...3.30)
project(
  tilesim
  VERSION 1.3.0
  DESCRIPTION "A bit-accurate simulator of kernels on the Ascend tile unit"
  LANGUAGES CXX)

option(TILESIM_BUILD_CLI "Build the tilesim command" ${PROJECT_IS_TOP_LEVEL})
option(TILESIM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILESIM_BUILD_PYTHON "Build the Python module" OFF)
option(TILESIM_BUILD_BENCHMARKS "Build the benchmark" OFF)
option(TILESIM_BUILD_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
option(TILESIM_WERROR "Treat warnings as errors" OFF)
set(TILESIM_BATCH_SIZE 24 CACHE STRING "How many sources are compiled at once")
set(TILESIM_SANITIZE
    ""
    CACHE STRING "Sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_OPTIMIZE_DEPENDENCIES ON) # The static libraries are compiled side by side.

include(GNUInstallDirs)
include(cmake/Targets.cmake)

find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)

tilesim_sources(library_sources src/base src/numeric src/ir src/machine src/isa src/checks src/device src/emit src/program src/interp src/api)
add_library(tilesim STATIC ${library_sources})
add_library(tilesim::tilesim ALIAS tilesim)
tilesim_target(tilesim)
set_target_properties(tilesim PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(tilesim PRIVATE TILESIM_VERSION="${PROJECT_VERSION}")
target_compile_features(tilesim PUBLIC cxx_std_20)
target_include_directories(tilesim PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                          $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(tilesim SYSTEM PRIVATE $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(tilesim PRIVATE Threads::Threads)
if(SKBUILD) # A wheel should need no library of the machine that built it.
  target_link_libraries(tilesim PRIVATE fmt::fmt-header-only)
else()
  target_link_libraries(tilesim PRIVATE fmt::fmt)
endif()
# Highway compiles these files once for each instruction set, by including them again.
list(FILTER library_sources INCLUDE REGEX "_simd.cpp$")
set_source_files_properties(${library_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(TILESIM_BUILD_CLI)
  find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
  find_package(nlohmann_json REQUIRED)
  find_package(pugixml REQUIRED)
  find_package(tomlplusplus REQUIRED)

  tilesim_sources(harness_sources src/data src/report src/cases src/golden)
  add_library(tilesim_harness STATIC ${harness_sources})
  tilesim_target(tilesim_harness)
  set_target_properties(tilesim_harness PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(
    tilesim_harness
    PUBLIC tilesim Boost::headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
    PRIVATE pugixml::pugixml tomlplusplus::tomlplusplus)

  # `tilesim explain` prints the same text as the docs.
  file(GLOB pages CONFIGURE_DEPENDS docs/diagnostics/*.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
  foreach(page IN LISTS pages)
    cmake_path(GET page STEM id)
    file(READ ${page} text)
    string(APPEND diagnostic_pages "{\"${id}\", R\"page(${text})page\"},\n")
  endforeach()
  configure_file(cmake/diagnostic_pages.hpp.in generated/diagnostic_pages.hpp @ONLY)

  # Flags, the console and report files serve the C++ runtime too.
  tilesim_sources(console_sources src/console)
  add_library(tilesim_console STATIC ${console_sources})
  tilesim_target(tilesim_console)
  tilesim_optimise_lightly(tilesim_console)
  set_target_properties(tilesim_console PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(tilesim_console PUBLIC tilesim_harness Boost::program_options)

  tilesim_sources(cli_sources src/cli)
  add_executable(tilesim_cli ${cli_sources})
  tilesim_target(tilesim_cli)
  tilesim_optimise_lightly(tilesim_cli)
  set_target_properties(tilesim_cli PROPERTIES OUTPUT_NAME tilesim INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(tilesim_cli PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(tilesim_cli PRIVATE tilesim_console)

  include(cmake/Kernels.cmake)
  add_custom_target(tilesim_commands DEPENDS tilesim_cli tilesim_cxx)

  enable_testing()
  add_subdirectory(sim-tests)
endif()

if(TILESIM_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
