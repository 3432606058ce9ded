weft_add_dll(d3d11 *.cpp)
target_link_libraries(d3d11 PRIVATE weft_dxgi)
