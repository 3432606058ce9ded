cmake_minimum_required(VERSION 4.4)
project(Weft VERSION 0.2.0 DESCRIPTION "Direct3D on the CPU" LANGUAGES NONE)

if(NOT PROJECT_IS_TOP_LEVEL)
    include(cmake/package/subproject.cmake)
    return()
endif()
enable_language(CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "Weft needs GCC 16, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                        "If an older build made ${PROJECT_BINARY_DIR}, delete it.")
endif()

include(cmake/code_generation.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed_bytecode.cmake)
include(cmake/project_options.cmake)
include(cmake/version_resource.cmake)

if(CMAKE_CROSSCOMPILING)
    set(CMAKE_CROSSCOMPILING_EMULATOR ${PROJECT_SOURCE_DIR}/scripts/wine)
endif()
enable_testing()
add_subdirectory(src)
add_subdirectory(tests)
# The tests do not need these, so they are built only when a script or a user asks for one of their targets.
add_subdirectory(samples EXCLUDE_FROM_ALL)
add_subdirectory(bench EXCLUDE_FROM_ALL)
add_subdirectory(tools EXCLUDE_FROM_ALL)

if(WIN32)
    weft_add_version_resource(d3d9 "Weft: Direct3D 9 on the CPU")
    weft_add_version_resource(d3d11 "Weft: Direct3D 11 on the CPU")
    weft_add_version_resource(dxgi "Weft: DXGI on the CPU")
    weft_add_version_resource(weft-compare "Weft: compares pictures")
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(WeftConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
