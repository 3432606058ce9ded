# These use only the public interfaces, of the DLLs that lie beside the program.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weft_api_tests ${sources})
target_link_libraries(weft_api_tests PRIVATE weft_test_support weft_catch_main -ld3d9 -ld3d11 -ldxgi)
# They spend their time in the DLLs.
target_compile_options(weft_api_tests PRIVATE -O0)
add_dependencies(weft_api_tests d3d9 d3d11 dxgi)
add_test(NAME api COMMAND weft_api_tests)
