# What `cmake --install` gives. Nothing installed names the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS milgate)
install(TARGETS milgate_shared milgate_archive EXPORT milgate
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/milgate TYPE INCLUDE)

set(licences ${PROJECT_SOURCE_DIR}/LICENSE)
foreach(name jansson nanopb stb libmd)
  if(TARGET milgate_${name})
    list(APPEND licences ${PROJECT_BINARY_DIR}/LICENSE.${name})
  endif()
endforeach()
install(FILES ${licences} TYPE DOC)

# find_package(milgate)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/milgate)
install(EXPORT milgate NAMESPACE milgate:: FILE milgate-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(milgate-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/milgate-config.cmake
              ${PROJECT_BINARY_DIR}/milgate-config-version.cmake DESTINATION ${package_folder})

# pkg-config milgate
file(RELATIVE_PATH headers_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# CMake found each library as a file, often the shared one. By name, the linker can choose.
set(private_libraries)
foreach(library ${MILGATE_SYSTEM_LIBRARIES})
  if(library STREQUAL Threads::Threads)
    list(APPEND private_libraries -pthread)
  elseif(library MATCHES "^(/.+)/lib([^/.]+)\\.[^/]+$")
    if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND private_libraries -L${CMAKE_MATCH_1})
    endif()
    list(APPEND private_libraries -l${CMAKE_MATCH_2})
  elseif(library MATCHES "^[-/]")
    list(APPEND private_libraries ${library})
  else()
    list(APPEND private_libraries -l${library})
  endif()
endforeach()
list(JOIN private_libraries " " private_libraries)
configure_file(${CMAKE_CURRENT_LIST_DIR}/milgate.pc.in milgate.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/milgate.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The command writes its own man page and completions, so a cross-compiled one goes without.
function(milgate_install_generated kind folder name)
  set(file ${PROJECT_BINARY_DIR}/share/${name})
  add_custom_command(OUTPUT ${file} COMMAND milgate generate ${kind} > ${file}
                     DEPENDS milgate VERBATIM)
  add_custom_target(milgate_${kind} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
  milgate_install_generated(man ${CMAKE_INSTALL_MANDIR}/man1 milgate.1)
  milgate_install_generated(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions milgate)
  milgate_install_generated(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions _milgate)
  milgate_install_generated(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d milgate.fish)
endif()

# A wheel takes this component alone. It cannot hold links, so the library goes by its bare name.
if(SKBUILD)
  set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
  install(PROGRAMS $<TARGET_FILE:milgate> DESTINATION ${SKBUILD_SCRIPTS_DIR} ${in_wheel})
  install(PROGRAMS $<TARGET_FILE:milgate_shared> RENAME libmilgate${CMAKE_SHARED_LIBRARY_SUFFIX}
          DESTINATION milgate ${in_wheel})
  install(FILES ${licences} DESTINATION milgate/licenses ${in_wheel})
endif()
