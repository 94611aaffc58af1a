cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES C)
find_package(milgate 0.1 REQUIRED)

add_executable(with_shared main.c)
target_link_libraries(with_shared PRIVATE milgate::milgate)
add_executable(with_static main.c)
target_link_libraries(with_static PRIVATE milgate::static)
