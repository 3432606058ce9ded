add_library(weft_catch_main STATIC catch_main.cpp)
target_link_libraries(weft_catch_main PUBLIC weft::catch2)
target_compile_options(weft_catch_main PRIVATE -O0)

# Optimising Catch2's macros takes longer than running them.
add_compile_options(-O1)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(weft_test_support STATIC ${sources})
target_include_directories(weft_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_support PUBLIC weft_core)

# On Windows these run as x86 only: nothing else executes the JIT's 32-bit code.
file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
if(NOT WIN32 OR CMAKE_SIZEOF_VOID_P EQUAL 4)
    add_executable(weft_core_tests ${sources})
    target_link_libraries(weft_core_tests PRIVATE weft_test_support weft_catch_main)
    if(WEFT_SANITIZE OR WEFT_SANITIZE_THREADS)
        target_compile_options(weft_core_tests PRIVATE -O0)
    else()
        # The tests of whole draws use the CPU's best instruction set unless they are told otherwise.
        add_test(NAME core_sse41 COMMAND weft_core_tests ~[.]~[jit]~[flow]~[guard]~[limits])
        set_tests_properties(core_sse41 PROPERTIES ENVIRONMENT WEFT_ISA=sse4.1)
    endif()
    if(WEFT_SANITIZE_THREADS)
        # These are slow, and have one thread or need more address space than the sanitizer leaves.
        set(subset ~[.]~[jit]~[flow]~[guard]~[limits]~[maths]~[dxbc]~[texel]~[opcode])
    elseif(WEFT_SANITIZE)
        # These take minutes. The fuzzers put the compiler under the same sanitizers.
        set(subset ~[.]~[jit]~[flow]~[limits]~[maths])
    endif()
    add_test(NAME core COMMAND weft_core_tests ${subset})
endif()

if(WIN32)
    add_subdirectory(api)
    foreach(dll d3d9 d3d11 dxgi)
        add_test(NAME ${dll}_imports COMMAND ${CMAKE_COMMAND} -DOBJDUMP=${CMAKE_OBJDUMP} -DDLL=$<TARGET_FILE:${dll}>
                                             -P ${PROJECT_SOURCE_DIR}/cmake/check_imports.cmake)
    endforeach()
elseif(NOT WEFT_SANITIZE_THREADS)
    add_subdirectory(queue)
    add_subdirectory(tools)
    add_subdirectory(fuzz)
    add_test(NAME dumped_pages COMMAND weft_core_tests [pages])
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/dump)
    set_tests_properties(dumped_pages PROPERTIES ENVIRONMENT WEFT_DUMP=${CMAKE_CURRENT_BINARY_DIR}/dump)
endif()
