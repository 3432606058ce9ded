weft_add_dll(d3d9 *.cpp)
