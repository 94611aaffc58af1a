# MILGATE_GRAMMAR_SOURCES: the scanner and the parser. A source archive carries them in
# grammar/generated, and needs neither re2c nor lemon.
set(grammar ${PROJECT_SOURCE_DIR}/grammar)
set(MILGATE_GRAMMAR_SOURCES
  ${MILGATE_GENERATED}/scanner.c ${MILGATE_GENERATED}/mil.c ${MILGATE_GENERATED}/mil.h)

if(EXISTS ${grammar}/generated/mil.c)
  file(COPY ${grammar}/generated/ DESTINATION ${MILGATE_GENERATED})
else()
  find_program(RE2C re2c)
  find_program(LEMON lemon)
  if(NOT RE2C OR NOT LEMON)
    message(FATAL_ERROR "milgate needs re2c and lemon: run `sudo apt-get install re2c lemon` or "
                        "`brew install re2c lemon`.")
  endif()
  add_custom_command(OUTPUT ${MILGATE_GENERATED}/scanner.c
    COMMAND ${RE2C} -W -Werror --bit-vectors --no-debug-info --no-generation-date
            -o ${MILGATE_GENERATED}/scanner.c ${grammar}/mil.re
    DEPENDS ${grammar}/mil.re VERBATIM)
  # lemon fails on any conflict. It leaves an unchanged header untouched, hence BYPRODUCTS.
  add_custom_command(OUTPUT ${MILGATE_GENERATED}/mil.c
    BYPRODUCTS ${MILGATE_GENERATED}/mil.h
    COMMAND ${LEMON} -l -d${MILGATE_GENERATED} ${grammar}/mil.y
    DEPENDS ${grammar}/mil.y VERBATIM)
endif()

set_source_files_properties(${MILGATE_GENERATED}/mil.c PROPERTIES
  COMPILE_OPTIONS "-w" COMPILE_DEFINITIONS NDEBUG)
