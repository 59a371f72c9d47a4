# What C++ kernels need: the runtime, and `tilesim-c++`. The command finds the runtime and the headers beside
# itself, so the build folder and the installed `lib/tilesim` have the same layout.
tilesim_sources(runtime_sources src/cxx/runtime)
add_library(tilesim_runtime SHARED ${runtime_sources})
add_library(tilesim::runtime ALIAS tilesim_runtime)
tilesim_target(tilesim_runtime)
set_target_properties(tilesim_runtime PROPERTIES CXX_VISIBILITY_PRESET hidden EXPORT_NAME runtime
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(tilesim_runtime INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/tilesim/compat>
                                                     $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tilesim/compat>)
target_compile_features(tilesim_runtime INTERFACE cxx_std_17)
target_link_libraries(tilesim_runtime PRIVATE tilesim_console)
# It sets the exit code, so it must stay loaded to the end, and endings.cpp keeps its static objects alive. It must
# not call a program's copy of a template, which may be instrumented.
target_link_options(tilesim_runtime PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete LINKER:--wrap=__cxa_atexit
                    LINKER:-Bsymbolic-functions)

tilesim_sources(compiler_sources src/cxx/compiler)
add_executable(tilesim_cxx ${compiler_sources})
add_executable(tilesim::cxx ALIAS tilesim_cxx)
tilesim_target(tilesim_cxx)
set_target_properties(tilesim_cxx PROPERTIES OUTPUT_NAME tilesim-c++ EXPORT_NAME cxx INSTALL_RPATH_USE_LINK_PATH ON
                                             TILESIM_PATH ${PROJECT_BINARY_DIR}/tilesim-c++)
target_link_libraries(tilesim_cxx PRIVATE tilesim_console)
add_dependencies(tilesim_cxx tilesim_runtime)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(CREATE_LINK ../tilesim-c++ ${PROJECT_BINARY_DIR}/bin/bisheng SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/tilesim/compat ${PROJECT_BINARY_DIR}/compat SYMBOLIC)

include(${CMAKE_CURRENT_LIST_DIR}/tilesimAddKernels.cmake)
