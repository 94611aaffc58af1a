# Linked as a user would, so that the example can use nothing but the public API.
add_executable(final_layer ${PROJECT_SOURCE_DIR}/examples/final_layer.c)
target_link_libraries(final_layer PRIVATE milgate_settings milgate::milgate)

# Needs the --wrap of GNU ld, which Apple's linker lacks.
if(NOT APPLE)
  add_executable(builder_allocation_test allocation_test.c)
  target_link_libraries(builder_allocation_test PRIVATE test_support)
  target_link_options(builder_allocation_test PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
  add_test(NAME builder_allocation_test COMMAND builder_allocation_test)
endif()
