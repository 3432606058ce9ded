# Weft inside another project, as through FetchContent. It gets build trees of its own, for three reasons: its targets
# d3d9, d3d11 and dxgi would hide the system's libraries, it must be optimised in any build, and it needs MinGW-w64.
include(ExternalProject)
include(${CMAKE_CURRENT_LIST_DIR}/WeftTargets.cmake)

function(weft_build_apart name targets products)
    # No warnings: they are errors here, and a newer compiler's must not break the other project's build.
    set(arguments -DCMAKE_BUILD_TYPE=RelWithDebInfo "-DCMAKE_CXX_FLAGS_RELWITHDEBINFO=-O2 -g1 -DNDEBUG -w" ${ARGN})
    if(WEFT_DEPS_DIR)
        list(APPEND arguments -DWEFT_DEPS_DIR=${WEFT_DEPS_DIR})
    endif()
    ExternalProject_Add(${name}
        SOURCE_DIR ${PROJECT_SOURCE_DIR}
        BINARY_DIR ${PROJECT_BINARY_DIR}/${name}
        CMAKE_GENERATOR Ninja
        CMAKE_ARGS ${arguments}
        BUILD_COMMAND ${CMAKE_COMMAND} --build . --target ${targets}
        BUILD_ALWAYS ON
        BUILD_BYPRODUCTS ${products}
        INSTALL_COMMAND "")
endfunction()

set(cpu x86_64)
if(WEFT_ARCH STREQUAL "x86")
    set(cpu i686)
endif()
set(targets d3d9 d3d11 dxgi)
list(TRANSFORM targets REPLACE ".+" "${PROJECT_BINARY_DIR}/weft_dlls/bin/\\0.dll" OUTPUT_VARIABLE dlls)
set(toolchain -DCMAKE_TOOLCHAIN_FILE=${PROJECT_SOURCE_DIR}/cmake/mingw.cmake -DWEFT_MINGW_CPU=${cpu})
if(WEFT_DEPS_DIR)
    list(APPEND toolchain -DCMAKE_PROGRAM_PATH=${WEFT_DEPS_DIR}/mingw-${cpu}/usr/bin)
endif()
weft_build_apart(weft_dlls "${targets}" "${dlls}" ${toolchain})

set(compare ${PROJECT_BINARY_DIR}/weft_tools/bin/weft-compare)
if(CMAKE_HOST_WIN32)
    string(APPEND compare .exe)
endif()
weft_build_apart(weft_tools weft-compare ${compare})
# Both would make the same links among the libraries.
add_dependencies(weft_tools weft_dlls)

weft_define_targets(${PROJECT_SOURCE_DIR}/include "${dlls}" ${compare} ${PROJECT_SOURCE_DIR}/tools/weft-run)
add_dependencies(Weft::weft weft_dlls weft_tools)
