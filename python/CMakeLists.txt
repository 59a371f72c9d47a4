find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(tilesim_python NO_EXTRAS core.cpp)
tilesim_target(tilesim_python)
# It sees the public headers and nothing below them.
set_target_properties(tilesim_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY tilesim INCLUDE_DIRECTORIES "")
target_link_libraries(tilesim_python PRIVATE tilesim)

if(SKBUILD)
  install(TARGETS tilesim_python LIBRARY DESTINATION tilesim)
  # The wheel carries the commands, the runtime and the headers, with the libraries that no compiler brings.
  set_target_properties(tilesim_cli tilesim_cxx tilesim_runtime PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH OFF)
  install(TARGETS tilesim_cli tilesim_cxx tilesim_runtime RUNTIME_DEPENDENCIES
          POST_EXCLUDE_REGEXES "/(ld-linux[^/]*|lib(c|m|dl|rt|pthread|gcc_s|stdc[+][+]))[.]so"
          LIBRARY DESTINATION tilesim/cxx RUNTIME DESTINATION tilesim/cxx)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tilesim/compat DESTINATION tilesim/cxx)
  install(PROGRAMS bisheng.sh DESTINATION tilesim/cxx/bin RENAME bisheng)
  foreach(command tilesim tilesim-c++)
    install(PROGRAMS command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${command})
  endforeach()
  return()
endif()

# With these links, this folder of the build can go on PYTHONPATH.
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tilesim/*.py tilesim/*.pyi tilesim/py.typed)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tilesim)
foreach(name IN LISTS package_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()

if(TILESIM_BUILD_CLI)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/tilesim/cxx)
  foreach(name tilesim-c++ libtilesim_runtime.so)
    file(CREATE_LINK ${PROJECT_BINARY_DIR}/${name} ${CMAKE_CURRENT_BINARY_DIR}/tilesim/cxx/${name} SYMBOLIC)
  endforeach()
  
  # With these, pytest finds the plugin.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/tilesim.dist-info/METADATA "Name: tilesim\nVersion: ${PROJECT_VERSION}\n")
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/tilesim.dist-info/entry_points.txt "[pytest11]\ntilesim = tilesim\n")
endif()

if(TILESIM_BUILD_TESTS)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${PROJECT_SOURCE_DIR}/sim-tests/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR};TILESIM=$<TARGET_FILE:tilesim_cli>")
endif()
