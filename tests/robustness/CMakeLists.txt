# Needs the --wrap of GNU ld, which Apple's linker lacks.
if(NOT APPLE)
  add_executable(allocation_test allocation_test.c)
  target_link_libraries(allocation_test PRIVATE test_support)
  target_link_options(allocation_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
  add_test(NAME allocation_test COMMAND allocation_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
