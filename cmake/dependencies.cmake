# milgate_dependencies: the libraries that libmilgate links. jansson, nanopb, stb_image and libmd come
# from the system if it has them; otherwise they are downloaded, built and linked statically.
include(${CMAKE_CURRENT_LIST_DIR}/download.cmake)
option(MILGATE_BUNDLED_DEPENDENCIES "Build the libraries even if they are installed" OFF)

find_package(Threads REQUIRED)
add_library(milgate_dependencies INTERFACE)
target_link_libraries(milgate_dependencies INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})

# Links the system's copy and sets NAME_found. Homebrew keeps nanopb's headers in include/nanopb.
function(milgate_use_installed name header library)
  set(${name}_found FALSE PARENT_SCOPE)
  if(MILGATE_BUNDLED_DEPENDENCIES OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(prefixes ENV HOMEBREW_PREFIX /opt/homebrew /usr/local /home/linuxbrew/.linuxbrew)
  find_path(${name}_INCLUDE_DIR ${header} PATHS ${prefixes}
            PATH_SUFFIXES ${name} include include/${name})
  find_library(${name}_LIBRARY ${library} PATHS ${prefixes} PATH_SUFFIXES lib)
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    target_include_directories(milgate_dependencies SYSTEM INTERFACE
      $<BUILD_INTERFACE:${${name}_INCLUDE_DIR}>)
    target_link_libraries(milgate_dependencies INTERFACE ${${name}_LIBRARY})
    set(${name}_found TRUE PARENT_SCOPE)
  endif()
endfunction()

# Builds the target milgate_NAME, and passes DOWNLOAD on to milgate_download. The library's
# own CMakeLists.txt is not used, since it would bring its tests, generators and install rules.
function(milgate_use_bundled name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "FOLDER;LICENCE" "SOURCES;DOWNLOAD")
  message(STATUS "Building ${name} from source")
  milgate_download(${name} ${library_DOWNLOAD})
  if(${name}_FAILURE)
    message(FATAL_ERROR "milgate needs ${name}, and ${${name}_FAILURE}.\n"
                        "docs/install.md says how to build without a network.")
  endif()
  configure_file(${${name}_SOURCE_DIR}/${library_LICENCE} LICENSE.${name} COPYONLY)

  set(folder ${${name}_SOURCE_DIR}/${library_FOLDER})
  list(TRANSFORM library_SOURCES PREPEND ${folder}/ REGEX "^[^/]")
  add_library(milgate_${name} STATIC ${library_SOURCES})
  set_target_properties(milgate_${name} PROPERTIES C_EXTENSIONS ON)
  target_compile_options(milgate_${name} PRIVATE -w)
  target_include_directories(milgate_${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${folder}>)
  target_link_libraries(milgate_dependencies INTERFACE milgate_${name})
  set(${name}_folder ${folder} PARENT_SCOPE)
endfunction()

# What jansson would probe for holds with every compiler and system that milgate supports.
function(milgate_configure_jansson)
  set(json_inline inline)
  foreach(feature long_long localeconv atomic_builtins sync_builtins)
    set(json_have_${feature} 1)
  endforeach()
  set(generated ${PROJECT_BINARY_DIR}/jansson)
  configure_file(${jansson_folder}/jansson_config.h.in ${generated}/jansson_config.h @ONLY)
  file(CONFIGURE OUTPUT ${generated}/jansson_private_config.h CONTENT "")
  target_include_directories(milgate_jansson SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
  foreach(feature ATOMIC_BUILTINS CLOSE FCNTL_H GETPID GETTIMEOFDAY OPEN READ SCHED_H SCHED_YIELD
                  STDINT_H SYS_STAT_H SYS_TIME_H SYS_TYPES_H UNISTD_H)
    target_compile_definitions(milgate_jansson PRIVATE HAVE_${feature}=1)
  endforeach()
  target_compile_definitions(milgate_jansson PRIVATE USE_URANDOM)
endfunction()

milgate_use_installed(jansson jansson.h jansson)
if(NOT jansson_found)
  milgate_use_bundled(jansson
    DOWNLOAD URL https://github.com/akheron/jansson/archive/refs/tags/v2.14.tar.gz
             SHA256 c739578bf6b764aa0752db9a2fdadcfe921c78f1228c7ec0bb47fa804c55d17b
             APT jansson
    LICENCE LICENSE
    FOLDER src
    SOURCES dump.c error.c hashtable.c hashtable_seed.c load.c memory.c pack_unpack.c strbuffer.c
            strconv.c utf.c value.c version.c)
  milgate_configure_jansson()
endif()

milgate_use_installed(nanopb pb_decode.h protobuf-nanopb)
if(NOT nanopb_found)
  milgate_use_bundled(nanopb
    DOWNLOAD URL https://github.com/nanopb/nanopb/archive/refs/tags/0.4.9.1.tar.gz
             SHA256 4575944a468718ef25f05eb01d994364650b581563089a9841986bb1e460eac3
             APT nanopb
    LICENCE LICENSE.txt
    FOLDER .
    SOURCES pb_common.c pb_decode.c)
endif()

# Homebrew has no stb. It is a header that holds its own implementation.
milgate_use_installed(stb stb_image.h stb)
if(NOT stb_found)
  set(implementation ${PROJECT_BINARY_DIR}/stb/stb_image.c)
  file(CONFIGURE OUTPUT ${implementation} CONTENT "#include <stb_image.h>\n")
  milgate_use_bundled(stb
    DOWNLOAD URL https://raw.githubusercontent.com/nothings/stb/5c205738c191bcb0abc65c4febfa9bd25ff35234
             FILES stb_image.h LICENSE
             SHA256 594c2fe35d49488b4382dbfaec8f98366defca819d916ac95becf3e75f4200b3
                    bebfe904b14301657e4e5d655c811d51fd31b97c455b9cc2d8600d6bac6cff63
             APT libstb
    LICENCE LICENSE
    FOLDER .
    SOURCES ${implementation})
  target_compile_definitions(milgate_stb PRIVATE STB_IMAGE_IMPLEMENTATION STBI_ONLY_PNG
                             STBI_ONLY_JPEG STBI_NO_STDIO STBI_NO_LINEAR)
endif()

# macOS has SHA-256 in its C library and iconv outside it. On Linux it is the other way round.
if(APPLE)
  target_link_libraries(milgate_dependencies INTERFACE iconv)
  return()
endif()

milgate_use_installed(libmd sha2.h md)
if(NOT libmd_found)
  milgate_use_bundled(libmd
    DOWNLOAD URL https://archive.hadrons.org/software/libmd/libmd-1.1.0.tar.xz
             SHA256 1bd6aa42275313af3141c7cf2e5b964e8b1fd488025caf2f971f43b00776b332
             APT libmd
    LICENCE COPYING
    FOLDER include
    SOURCES ../src/sha2.c)
  # Its configure script would only find the byte order, and milgate needs little-endian anyway.
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/libmd/config.h CONTENT "")
  target_include_directories(milgate_libmd PRIVATE ${PROJECT_BINARY_DIR}/libmd)
endif()
