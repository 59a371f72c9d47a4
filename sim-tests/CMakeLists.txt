set(kernel_compiler ${CMAKE_CXX_COMPILER})
if(TILESIM_SANITIZE)
  # A program must link the runtime's sanitizer. Its kernels do without, so that their plain pointers are seen.
  set(kernel_compiler ${CMAKE_CURRENT_BINARY_DIR}/kernel-compiler)
  file(WRITE ${kernel_compiler} "#!/bin/sh
case \"$*\" in *-ltilesim_runtime*) set -- -fsanitize=${TILESIM_SANITIZE} \"$@\" ;; esac
exec ${CMAKE_CXX_COMPILER} \"$@\"
")
  file(CHMOD ${kernel_compiler} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()

function(tilesim_test_program name)
  add_executable(${name} ${ARGN})
  tilesim_target(${name})
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE TILESIM_CLI="$<TARGET_FILE:tilesim_cli>"
                                             TILESIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                             TILESIM_TEST_CXX="${kernel_compiler}")
  target_link_libraries(${name} PRIVATE tilesim_harness)
  add_dependencies(${name} tilesim_cli tilesim_cxx)
endfunction()

set(rewriter_sources ${PROJECT_SOURCE_DIR}/src/cxx/compiler/rewriter.cpp ${PROJECT_SOURCE_DIR}/src/cxx/compiler/tokens.cpp
                     ${PROJECT_SOURCE_DIR}/src/cxx/compiler/kernels.cpp)

if(TILESIM_BUILD_TESTS)
  find_package(Catch2 REQUIRED)
  find_library(MPFR_LIBRARY mpfr REQUIRED)

  tilesim_sources(test_sources support oracle spec faults interleavings base numeric lanes ir isa checks bounds run harness cli cpp vendor)
  list(FILTER test_sources EXCLUDE REGEX /cpp/programs/) # The tests compile these themselves.
  tilesim_test_program(tilesim_tests ${test_sources} ${rewriter_sources})
  tilesim_optimise_lightly(tilesim_tests)
  target_compile_options(tilesim_tests PRIVATE -Wno-conversion)
  target_link_libraries(tilesim_tests PRIVATE pugixml::pugixml Catch2::Catch2WithMain ${MPFR_LIBRARY})
  

  # A few groups, so that CTest can run them side by side. `rest` takes every test that has none of their tags.
  set(groups faults exhaustive footprints oracle cli cpp compiled vendor board)
  set(rest "~[.]")
  foreach(group IN LISTS groups)
    add_test(NAME ${group} COMMAND tilesim_tests "[${group}]")
    string(APPEND rest "~[${group}]")
  endforeach()
  add_test(NAME rest COMMAND tilesim_tests "${rest}")
  set_tests_properties(rest PROPERTIES COST 1) # It takes longest under the sanitizers, so it starts first.
  set_tests_properties(${groups} rest PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: a test needs.*All tests passed")
  add_test(NAME layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR}/src)
  add_test(NAME traces COMMAND tilesim_cli check --strict ${PROJECT_SOURCE_DIR}/traces)
  if(NOT TILESIM_SANITIZE)
    add_test(NAME docs COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/docs.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
                               ${Python_EXECUTABLE})
    set_tests_properties(docs PROPERTIES SKIP_RETURN_CODE 77)
    add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install/test.sh ${PROJECT_SOURCE_DIR}
                                  ${PROJECT_BINARY_DIR})
  endif()
endif()

if(TILESIM_BUILD_BENCHMARKS)
  tilesim_sources(benchmark_sources benchmark)
  tilesim_test_program(tilesim_benchmark ${benchmark_sources} support/cli.cpp)
endif()

if(TILESIM_BUILD_FUZZERS)
  foreach(reader trace npy table options rewriter)
    tilesim_test_program(fuzz_${reader} fuzz/${reader}.cpp)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  endforeach()
  target_sources(fuzz_trace PRIVATE fuzz/mutate_words.cpp)
  target_sources(fuzz_options PRIVATE ${PROJECT_SOURCE_DIR}/src/cxx/runtime/settings.cpp)
  target_sources(fuzz_rewriter PRIVATE ${rewriter_sources})
  target_link_libraries(fuzz_options PRIVATE tilesim_console)
endif()
