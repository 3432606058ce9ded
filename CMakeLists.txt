cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 DESCRIPTION "Direct3D on the CPU" LANGUAGES CXX)

include(cmake/code_generation.cmake)
include(cmake/dependencies.cmake)
include(cmake/project_options.cmake)

enable_testing()
add_subdirectory(src)
add_subdirectory(tests)
if(WIN32)
    weft_add_if_present(samples bench)
endif()
