find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(tilesim_python NO_EXTRAS core.cpp)
tilesim_target(tilesim_python)
# It sees the public headers and nothing below them.
set_target_properties(tilesim_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY tilesim INCLUDE_DIRECTORIES "")
target_link_libraries(tilesim_python PRIVATE tilesim)

if(SKBUILD)
  install(TARGETS tilesim_python LIBRARY DESTINATION tilesim)
  return()
endif()

# With these links, this folder of the build can go on PYTHONPATH.
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tilesim/*.py tilesim/*.pyi tilesim/py.typed)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tilesim)
foreach(name IN LISTS package_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()

if(TILESIM_BUILD_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${PROJECT_SOURCE_DIR}/sim-tests/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};TILESIM=$<TARGET_FILE:tilesim_cli>")
endif()
