# Sets RE2C and LEMON. A tool that the system lacks is built from a pinned archive, and where that
# fails the error says what to install.
option(MILGATE_FETCH_TOOLS "Download and build re2c and lemon if they are missing" ON)
set(MILGATE_RE2C_URL
  https://github.com/skvadrik/re2c/releases/download/3.0/re2c-3.0.tar.xz
  https://deb.debian.org/debian/pool/main/r/re2c/re2c_3.0.orig.tar.xz
  CACHE STRING "Where to seek the source of re2c 3.0")
set(MILGATE_LEMON_URL
  https://deb.debian.org/debian/pool/main/s/sqlite3/sqlite3_3.40.1.orig.tar.xz
  https://archive.debian.org/debian/pool/main/s/sqlite3/sqlite3_3.40.1.orig.tar.xz
  CACHE STRING "Where to seek the source of SQLite 3.40.1, which has lemon")

function(milgate_lack_tool name reason)
  message(FATAL_ERROR
    "milgate needs ${name} to build from a checkout, and ${reason}. Run one of these, and try again:\n"
    "  sudo apt-get install re2c lemon\n"
    "  sudo dnf install re2c lemon\n"
    "  brew install re2c lemon\n"
    "The source archive and the wheel need neither.")
endfunction()

function(milgate_download name urls sha256 archive)
  foreach(url ${urls})
    file(DOWNLOAD ${url} ${archive} STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 30)
    list(GET status 0 failed)
    list(GET status 1 reason)
    if(NOT failed)
      file(SHA256 ${archive} found)
      if(found STREQUAL sha256)
        return()
      endif()
      set(reason "its SHA-256 is not the pinned one")
    endif()
  endforeach()
  milgate_lack_tool(${name} "could not download it (${reason})")
endfunction()

# Sets `variable` to the system's copy, or to PRODUCT, which the shell command BUILD makes in FOLDER.
function(milgate_use_tool variable name)
  cmake_parse_arguments(PARSE_ARGV 2 tool "" "SHA256;FOLDER;BUILD;PRODUCT" "PATTERNS")
  find_program(${variable} ${name})
  if(${variable})
    return()
  elseif(NOT MILGATE_FETCH_TOOLS OR CMAKE_CROSSCOMPILING)
    milgate_lack_tool(${name} "it is not installed")
  endif()

  message(STATUS "Building ${name} from source")
  set(tools ${CMAKE_CURRENT_BINARY_DIR}/tools)
  milgate_download(${name} "${MILGATE_${variable}_URL}" ${tool_SHA256} ${tools}/${name}.tar.xz)
  file(ARCHIVE_EXTRACT INPUT ${tools}/${name}.tar.xz DESTINATION ${tools} PATTERNS ${tool_PATTERNS})
  execute_process(COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} sh -c ${tool_BUILD}
    WORKING_DIRECTORY ${tools}/${tool_FOLDER} RESULT_VARIABLE failed
    OUTPUT_FILE ${tools}/${name}.log ERROR_FILE ${tools}/${name}.log)
  if(failed)
    milgate_lack_tool(${name} "could not build it (see ${tools}/${name}.log)")
  endif()
  set(${variable} ${tools}/${tool_FOLDER}/${tool_PRODUCT} CACHE FILEPATH "" FORCE)
endfunction()

milgate_use_tool(RE2C re2c
  SHA256 b3babbbb1461e13fe22c630a40c43885efcfbbbb585830c6f4c0d791cf82ba0b
  PATTERNS re2c-3.0
  FOLDER re2c-3.0
  BUILD "./configure --disable-golang --disable-rust CXXFLAGS=-O0 && make -j4"
  PRODUCT re2c)
# lemon reads lempar.c from its own folder.
milgate_use_tool(LEMON lemon
  SHA256 aaa776260ab4dc976db34aa7891819484c8676b5b2783123ebc6301e2ca5d655
  PATTERNS */tool/lemon.c */tool/lempar.c
  FOLDER sqlite3-3.40.1/tool
  BUILD "\"$CC\" -w -o lemon lemon.c"
  PRODUCT lemon)
