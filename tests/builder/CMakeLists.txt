# Linked as a user would, so that the example can use nothing but the public API.
add_executable(final_layer ${PROJECT_SOURCE_DIR}/examples/final_layer.c)
target_link_libraries(final_layer PRIVATE milgate_settings milgate::milgate)

if(TARGET failing_memory)
  add_executable(builder_allocation_test allocation_test.c)
  target_link_libraries(builder_allocation_test PRIVATE test_support failing_memory)
  add_test(NAME builder_allocation_test COMMAND builder_allocation_test)
endif()
