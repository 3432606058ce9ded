add_subdirectory(kit)
if(NOT WIN32)
    return()
endif()

add_executable(weft_compile_hlsl tools/compile_hlsl.cpp)
target_link_libraries(weft_compile_hlsl PRIVATE weft_kit d3dcompiler)

file(GLOB sources CONFIGURE_DEPENDS demo/*.cpp)
add_executable(weft_demo ${sources})
target_link_libraries(weft_demo PRIVATE weft_kit)
weft_embed_bytecode(weft_demo demo/shaders/bytecode)
