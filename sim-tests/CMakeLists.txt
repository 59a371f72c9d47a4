if(TILESIM_BUILD_TESTS)
  find_package(Catch2 REQUIRED)

  # Each folder is one test for CTest. Its files' tests are tagged with their names, which selects them.
  set(folders oracle spec faults interleavings)
  tilesim_sources(test_sources support ${folders})
  add_executable(tilesim_tests ${test_sources})
  tilesim_target(tilesim_tests)
  target_include_directories(tilesim_tests PRIVATE .)
  target_compile_definitions(tilesim_tests PRIVATE TILESIM_CLI="$<TARGET_FILE:tilesim_cli>"
                                                   TILESIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests take longer to optimise than to run.
  target_compile_options(tilesim_tests PRIVATE -O1 -Wno-conversion)
  target_link_libraries(tilesim_tests PRIVATE tilesim_harness pugixml::pugixml Catch2::Catch2)
  set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)
  add_dependencies(tilesim_tests tilesim_cli)
endif()
