# Every .cpp under the folders, so that a new instruction or test needs no line here.
function(tilesim_sources result)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# For code that takes longer to optimise than it will ever run.
function(tilesim_optimise_lightly name)
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# The settings that all of the project's own targets share.
function(tilesim_target name)
  set_target_properties(${name} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
  # Most of the compile time goes into headers, so batches build several times faster.
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${TILESIM_BATCH_SIZE})
  endif()
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                                         -Wno-missing-field-initializers $<$<BOOL:${TILESIM_WERROR}>:-Werror>)
  # IEEE fixes the bits of a product and of a sum, but not of the two fused. These follow a parent project's flags.
  target_compile_options(${name} PRIVATE -fno-fast-math -ffp-contract=off)
  target_link_options(${name} PRIVATE -fno-fast-math)
  # g++ 12 sees an overlap in every `"text" + string` (its bug 105329).
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${name} PRIVATE -Wno-restrict)
  endif()
  if(TILESIM_SANITIZE)
    target_compile_options(${name} PRIVATE -fsanitize=${TILESIM_SANITIZE} -fno-sanitize-recover=all)
    target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE -fsanitize=${TILESIM_SANITIZE})
  endif()
endfunction()
