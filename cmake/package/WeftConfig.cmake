# find_package(Weft), for the unpacked zip. WeftTargets.cmake says what it gives.
cmake_policy(VERSION 3.19...4.4)
include(${CMAKE_CURRENT_LIST_DIR}/WeftTargets.cmake)

function(weft_import root)
    set(dlls d3d9.dll d3d11.dll dxgi.dll)
    list(TRANSFORM dlls PREPEND ${root}/${WEFT_ARCH}/)
    set(compare ${root}/weft-compare)
    if(CMAKE_HOST_WIN32)
        string(APPEND compare .exe)
    endif()
    weft_define_targets(${root}/include "${dlls}" ${compare} ${root}/weft-run)
endfunction()

get_filename_component(WEFT_ROOT_DIR ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
weft_import(${WEFT_ROOT_DIR})
