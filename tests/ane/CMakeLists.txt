# The back end's tests. On a Mac they meet Apple's libraries. Elsewhere they meet a stand-in, which
# only these executables can load: their own platform.c is linked in place of the library's.
add_executable(ane_test ane_test.c)
target_link_libraries(ane_test PRIVATE test_support)
add_test(NAME ane_test COMMAND ane_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(ane_test PROPERTIES SKIP_RETURN_CODE 77)

set(audit ${PROJECT_SOURCE_DIR}/src/cli/audit)
add_executable(probes_test probes_test.c ${audit}/probe.c ${audit}/contents.c)
target_link_libraries(probes_test PRIVATE test_support)
add_test(NAME probes_test COMMAND probes_test)

add_executable(run_on_ane ${PROJECT_SOURCE_DIR}/examples/run_on_ane.c)
target_link_libraries(run_on_ane PRIVATE milgate_settings milgate_static)

if(APPLE)
  return()
endif()

find_program(OBJC_COMPILER gcc REQUIRED)
find_path(GNUSTEP_INCLUDE_DIR Foundation/Foundation.h PATH_SUFFIXES GNUstep REQUIRED)
find_library(GNUSTEP_LIBRARY gnustep-base REQUIRED)

# GNUstep is built for GCC's runtime, whichever compiler builds the C.
foreach(name attributes client compiler faults surface)
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${OBJC_COMPILER} -std=gnu11 -g -fPIC -Wall $<$<BOOL:${MILGATE_WERROR}>:-Werror>
            -fobjc-exceptions -fconstant-string-class=NSConstantString
            -isystem ${GNUSTEP_INCLUDE_DIR} -c ${CMAKE_CURRENT_SOURCE_DIR}/standin/${name}.m
    DEPENDS standin/${name}.m standin/standin.h standin/engine.h COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND objects ${name}.o)
endforeach()
add_library(standin MODULE standin/engine.c ${objects})
target_link_libraries(standin PRIVATE milgate_settings milgate_static ${GNUSTEP_LIBRARY} objc)

add_library(standin_platform OBJECT standin/platform.c)
target_link_libraries(standin_platform PRIVATE milgate_settings)
target_compile_definitions(standin_platform PRIVATE STANDIN="$<TARGET_FILE:standin>")

add_executable(milgate_with_standin $<TARGET_OBJECTS:milgate>)
target_link_libraries(milgate_with_standin PRIVATE milgate_settings milgate_static)
add_dependencies(milgate_with_standin milgate)

add_executable(standin_test standin_test.c)
target_link_libraries(standin_test PRIVATE test_support failing_memory)
add_test(NAME standin_test COMMAND standin_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

foreach(target ane_test run_on_ane milgate_with_standin standin_test)
  target_link_libraries(${target} PRIVATE standin_platform)
  add_dependencies(${target} standin)
endforeach()
