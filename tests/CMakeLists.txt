# Each tests/unit/NAME_test.c is a cmocka program. Other suites that need compiling have a
# CMakeLists.txt of their own.
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC milgate_settings milgate_static ${CMOCKA_LIBRARY})

# Needs the --wrap of GNU ld, which Apple's linker lacks.
if(NOT APPLE)
  add_library(failing_memory OBJECT support/failing/memory.c)
  target_link_libraries(failing_memory PRIVATE test_support)
  target_link_options(failing_memory INTERFACE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
endif()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
