# Defines milgate::milgate, the shared library, and milgate::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/milgate-targets.cmake)
