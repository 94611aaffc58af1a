# milgate_dependencies: the libraries that libmilgate links.
find_package(Threads REQUIRED)

add_library(milgate_dependencies INTERFACE)
target_link_libraries(milgate_dependencies INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
