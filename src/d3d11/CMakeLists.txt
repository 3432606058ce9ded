weft_add_dll(d3d11)
# MinGW's import library, which has the decorated names that x86 calls need.
target_link_libraries(d3d11 PRIVATE -ldxgi)
