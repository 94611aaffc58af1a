# libmilgate is everything under src/ but the command.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/")

add_library(milgate_objects OBJECT ${library_sources} ${MILGATE_GRAMMAR_SOURCES})
target_link_libraries(milgate_objects PRIVATE milgate_settings milgate_dependencies)

add_library(milgate_static STATIC $<TARGET_OBJECTS:milgate_objects>)
set_target_properties(milgate_static PROPERTIES OUTPUT_NAME milgate)
target_include_directories(milgate_static PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(milgate_static PUBLIC milgate_dependencies)
