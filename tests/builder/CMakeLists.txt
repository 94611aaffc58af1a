# Linked as a user would, so that the example can use nothing but the public API.
add_executable(final_layer ${PROJECT_SOURCE_DIR}/examples/final_layer.c)
target_link_libraries(final_layer PRIVATE milgate_settings milgate::milgate)
