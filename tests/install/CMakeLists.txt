# The tests build this against an installation. Here it meets our warnings and linter.
add_library(install_consumer OBJECT consumer/main.c)
target_link_libraries(install_consumer PRIVATE milgate_settings)
