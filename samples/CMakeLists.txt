add_subdirectory(kit)
if(NOT WIN32)
    add_executable(weft_assemble tools/assemble.cpp)
    target_link_libraries(weft_assemble PRIVATE weft_kit weft_test_support)
    return()
endif()

add_executable(weft_compile_hlsl tools/compile_hlsl.cpp)
target_link_libraries(weft_compile_hlsl PRIVATE weft_kit d3dcompiler)

file(GLOB sources CONFIGURE_DEPENDS demo/*.cpp)
add_executable(weft_demo ${sources})
target_link_libraries(weft_demo PRIVATE weft_kit11)
weft_embed_bytecode(weft_demo demo/shaders/bytecode)

add_executable(weft_demo9 demo9/main.cpp)
target_link_libraries(weft_demo9 PRIVATE weft_kit9)
