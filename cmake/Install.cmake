include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tilesim)
configure_package_config_file(cmake/tilesimConfig.cmake.in tilesimConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(tilesimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS tilesim EXPORT tilesimTargets)
install(EXPORT tilesimTargets NAMESPACE tilesim:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/tilesimConfig.cmake ${PROJECT_BINARY_DIR}/tilesimConfigVersion.cmake
              cmake/tilesimAddKernels.cmake
        DESTINATION ${package_dir})
install(DIRECTORY include/tilesim TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)

if(TILESIM_BUILD_CLI)
  install(TARGETS tilesim_cli)

  set(home ${CMAKE_INSTALL_LIBDIR}/tilesim)
  install(TARGETS tilesim_runtime tilesim_cxx EXPORT tilesimTargets LIBRARY DESTINATION ${home} RUNTIME DESTINATION ${home})
  function(tilesim_install_link folder name target)
    file(RELATIVE_PATH relative /${folder} /${target})
    file(CREATE_LINK ${relative} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION ${folder})
  endfunction()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  tilesim_install_link(${CMAKE_INSTALL_BINDIR} tilesim-c++ ${home}/tilesim-c++)
  tilesim_install_link(${home}/bin bisheng ${home}/tilesim-c++)
  tilesim_install_link(${home} compat ${CMAKE_INSTALL_INCLUDEDIR}/tilesim/compat)

  install(DIRECTORY traces DESTINATION ${CMAKE_INSTALL_DATADIR}/tilesim)
  install(PROGRAMS scripts/slurm-array.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/tilesim)
  install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN "*.md")
  install(FILES docs/tilesim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The tilesim authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libfmt-dev)
include(CPack)
