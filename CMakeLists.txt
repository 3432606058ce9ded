cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 DESCRIPTION "Direct3D on the CPU" LANGUAGES CXX)

include(cmake/code_generation.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed_bytecode.cmake)
include(cmake/project_options.cmake)

enable_testing()
add_subdirectory(src)
add_subdirectory(tests)
# The tests do not need these, so they are built only when a script or a user asks for one of their targets.
add_subdirectory(samples EXCLUDE_FROM_ALL)
add_subdirectory(bench EXCLUDE_FROM_ALL)
add_subdirectory(tools EXCLUDE_FROM_ALL)
