# The milgate command. Each file src/cli/commands/NAME.c is a subcommand, and defines
# cli_command_NAME.
file(GLOB_RECURSE MILGATE_COMMAND_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/*.c)
file(GLOB subcommands CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/commands/*.c)
list(TRANSFORM subcommands REPLACE ".*/([a-z_]+)\\.c$" "COMMAND(\\1)\n")
list(JOIN subcommands "" subcommands)
file(CONFIGURE OUTPUT ${MILGATE_GENERATED}/commands.def CONTENT "${subcommands}")

add_executable(milgate ${MILGATE_COMMAND_SOURCES})
target_link_libraries(milgate PRIVATE milgate_settings milgate_static)
