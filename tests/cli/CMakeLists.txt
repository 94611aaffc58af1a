add_executable(lint_example ${PROJECT_SOURCE_DIR}/examples/lint.c)
target_link_libraries(lint_example PRIVATE milgate_settings milgate_static)
add_test(NAME lint_example COMMAND lint_example ${PROJECT_SOURCE_DIR}/examples/kv_cache.mil)
set_tests_properties(lint_example PROPERTIES PASS_REGULAR_EXPRESSION "^line 6: the ANE has no scatter")
