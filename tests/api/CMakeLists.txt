# These use only the public interfaces, of the DLLs that lie beside the program.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft_api_tests ${sources})
target_link_libraries(weft_api_tests PRIVATE weft_test_support weft_kit weft_catch_main -ld3d9 -ld3d11 -ldxgi)
# They spend their time in the DLLs.
target_compile_options(weft_api_tests PRIVATE -O0)
add_library(weft_thread_probe SHARED thread_probe/thread_probe.cpp)
target_link_libraries(weft_thread_probe PRIVATE weft_windows)
add_dependencies(weft_api_tests d3d9 d3d11 dxgi weft_thread_probe)
add_test(NAME api COMMAND weft_api_tests)

# The same objects, linked to a heap with guard pages, beside a copy of the tests.
set(guarded ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/guarded)
add_library(weft_guard_heap OBJECT guard_heap/guard_heap.cpp)
target_include_directories(weft_guard_heap PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_custom_target(weft_guarded_tests ALL COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:weft_api_tests> ${guarded})
foreach(dll d3d9 d3d11 dxgi)
    add_library(${dll}_guarded SHARED $<TARGET_OBJECTS:${dll}> ${PROJECT_SOURCE_DIR}/src/${dll}/${dll}.def)
    set_target_properties(${dll}_guarded PROPERTIES OUTPUT_NAME ${dll} RUNTIME_OUTPUT_DIRECTORY ${guarded})
    target_link_libraries(${dll}_guarded PRIVATE weft_guard_heap weft_dxgi weft_inspect)
    target_link_options(${dll}_guarded PRIVATE
                        LINKER:--enable-stdcall-fixup,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
    add_dependencies(weft_guarded_tests ${dll}_guarded)
endforeach()

if(CMAKE_CROSSCOMPILING_EMULATOR)
    # Wine's dxgi.dll makes no factory without OpenGL, and the scripts install no 32-bit one.
    if(CMAKE_SIZEOF_VOID_P EQUAL 8)
        add_test(NAME api_wine_dxgi COMMAND weft_api_tests [any-dxgi])
        set_tests_properties(api_wine_dxgi PROPERTIES ENVIRONMENT WINEDLLOVERRIDES=dxgi=b)
    endif()
    add_test(NAME api_no_display COMMAND weft_api_tests [no-display])
    set_tests_properties(api_no_display PROPERTIES ENVIRONMENT DISPLAY=none)
endif()
# Some drop-in cases load more DLLs, which are not there or whose heaps would not fit a 32-bit process.
add_test(NAME api_guarded COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${guarded}/weft_api_tests.exe ~[.]~[drop-in])
# In a process of its own, since it counts blocks that earlier cases would have left in the pools.
add_test(NAME api_out_of_memory COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} ${guarded}/weft_api_tests.exe [guarded])
