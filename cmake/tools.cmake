# Sets RE2C and LEMON. A tool that the system lacks is downloaded and built, and where that fails
# the error says what to install.
include(${CMAKE_CURRENT_LIST_DIR}/download.cmake)
option(MILGATE_FETCH_TOOLS "Download and build re2c and lemon if they are missing" ON)

function(milgate_lack_tool name reason)
  message(FATAL_ERROR
    "milgate needs ${name} to build from a checkout, and ${reason}. Run one of these, and try again:\n"
    "  sudo apt-get install re2c lemon\n"
    "  sudo dnf install re2c lemon\n"
    "  brew install re2c lemon\n"
    "The source archive and the wheel need neither.")
endfunction()

# Sets `variable` to the system's copy, or to PRODUCT, which the shell command BUILD makes in the
# source. DOWNLOAD is passed on to milgate_download.
function(milgate_use_tool variable name)
  cmake_parse_arguments(PARSE_ARGV 2 tool "" "BUILD;PRODUCT" "DOWNLOAD")
  find_program(${variable} ${name})
  if(${variable})
    return()
  elseif(NOT MILGATE_FETCH_TOOLS OR CMAKE_CROSSCOMPILING)
    milgate_lack_tool(${name} "it is not installed")
  endif()

  message(STATUS "Building ${name} from source")
  milgate_download(${name} ${tool_DOWNLOAD})
  if(${name}_FAILURE)
    milgate_lack_tool(${name} "${${name}_FAILURE}")
  endif()
  set(log ${PROJECT_BINARY_DIR}/${name}.log)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} sh -c ${tool_BUILD}
    WORKING_DIRECTORY ${${name}_SOURCE_DIR} RESULT_VARIABLE failed
    OUTPUT_FILE ${log} ERROR_FILE ${log})
  if(failed)
    milgate_lack_tool(${name} "could not build it (see ${log})")
  endif()
  set(${variable} ${${name}_SOURCE_DIR}/${tool_PRODUCT} CACHE FILEPATH "" FORCE)
endfunction()

milgate_use_tool(RE2C re2c
  DOWNLOAD URL https://github.com/skvadrik/re2c/releases/download/3.0/re2c-3.0.tar.xz
           SHA256 b3babbbb1461e13fe22c630a40c43885efcfbbbb585830c6f4c0d791cf82ba0b
  BUILD "./configure --disable-golang --disable-rust CXXFLAGS=-O0 && make -j4"
  PRODUCT re2c)
# lemon reads lempar.c from its own folder.
milgate_use_tool(LEMON lemon
  DOWNLOAD URL https://raw.githubusercontent.com/sqlite/sqlite/version-3.40.1
           FILES tool/lemon.c tool/lempar.c
           SHA256 b349a92f3c376f78c3ac567a921c1b2b68cb901d03caa785fabd16a1156d7a13
                  4cfe425b513895dd11af7d3cde963920a2daeb7f5731f706e6973bfc79f207ed
           APT sqlite3
  BUILD "\"$CC\" -w -o tool/lemon tool/lemon.c"
  PRODUCT tool/lemon)
