# MILGATE_GRAMMAR_SOURCES: the scanner and the parser. A source archive carries them in
# grammar/generated, and needs neither re2c nor lemon.
set(grammar ${PROJECT_SOURCE_DIR}/grammar)
set(MILGATE_GRAMMAR_SOURCES
  ${MILGATE_GENERATED}/scanner.c ${MILGATE_GENERATED}/mil.c ${MILGATE_GENERATED}/mil.h)

if(EXISTS ${grammar}/generated/mil.c)
  file(COPY ${grammar}/generated/ DESTINATION ${MILGATE_GENERATED})
else()
  include(${CMAKE_CURRENT_LIST_DIR}/tools.cmake)
  add_custom_command(OUTPUT ${MILGATE_GENERATED}/scanner.c
    COMMAND ${RE2C} -W -Werror --bit-vectors --no-debug-info --no-generation-date
            -o ${MILGATE_GENERATED}/scanner.c ${grammar}/mil.re
    DEPENDS ${grammar}/mil.re VERBATIM)
  # lemon fails on any conflict. It leaves an unchanged header untouched, hence BYPRODUCTS.
  add_custom_command(OUTPUT ${MILGATE_GENERATED}/mil.c
    BYPRODUCTS ${MILGATE_GENERATED}/mil.h
    COMMAND ${LEMON} -l -d${MILGATE_GENERATED} ${grammar}/mil.y
    DEPENDS ${grammar}/mil.y VERBATIM)
  add_custom_target(milgate_grammar DEPENDS ${MILGATE_GENERATED}/scanner.c ${MILGATE_GENERATED}/mil.c)
endif()

set_source_files_properties(${MILGATE_GENERATED}/mil.c PROPERTIES
  COMPILE_OPTIONS "-w" COMPILE_DEFINITIONS NDEBUG)

# lemon copies each token just after it was written in two halves. With vector registers that copy
# stalls, which costs several per cent of a whole check.
include(CheckCCompilerFlag)
check_c_compiler_flag(-mgeneral-regs-only MILGATE_HAS_GENERAL_REGS_ONLY)
if(MILGATE_HAS_GENERAL_REGS_ONLY AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  set_property(SOURCE ${MILGATE_GENERATED}/mil.c APPEND PROPERTY COMPILE_OPTIONS -mgeneral-regs-only)
endif()
