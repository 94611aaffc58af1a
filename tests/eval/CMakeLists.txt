if(APPLE)
  return()
endif()

add_executable(eval_allocation_test allocation_test.c)
target_link_libraries(eval_allocation_test PRIVATE test_support failing_memory)
add_test(NAME eval_allocation_test COMMAND eval_allocation_test)

# The library with the stand-in behind it, for the Python module's way to the Neural Engine.
if(NOT MILGATE_SANITIZE)
  add_library(library_with_standin MODULE
    $<FILTER:$<TARGET_OBJECTS:milgate_objects>,EXCLUDE,src/ane/platform>)
  target_link_libraries(library_with_standin PRIVATE milgate_dependencies standin_platform)
  set_target_properties(library_with_standin PROPERTIES OUTPUT_NAME milgate)
  add_dependencies(library_with_standin standin)
endif()
