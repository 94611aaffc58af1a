# milgate_settings: how all of our own C is compiled.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(MILGATE_GENERATED ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${MILGATE_GENERATED})

add_library(milgate_settings INTERFACE)
target_include_directories(milgate_settings INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${MILGATE_GENERATED})
target_compile_definitions(milgate_settings INTERFACE
  _XOPEN_SOURCE=700 _DEFAULT_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64
  MILGATE_VERSION="${PROJECT_VERSION}")
target_compile_options(milgate_settings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
  -Wmissing-prototypes -Wvla -Wno-missing-field-initializers -Wno-overlength-strings
  $<$<BOOL:${MILGATE_WERROR}>:-Werror>)

if(MILGATE_SANITIZE)
  target_compile_options(milgate_settings INTERFACE
    -fsanitize=${MILGATE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(milgate_settings INTERFACE -fsanitize=${MILGATE_SANITIZE})
  if(MILGATE_SANITIZE MATCHES address)
    target_compile_definitions(milgate_settings INTERFACE MIL_ADDRESS_SANITIZER)
  endif()
endif()
