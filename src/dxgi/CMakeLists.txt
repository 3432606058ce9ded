# d3d11.dll has these objects too, so that it works beside any dxgi.dll or none.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/exports\\.cpp$")
add_library(weft_dxgi STATIC ${sources})
target_link_libraries(weft_dxgi PUBLIC weft_windows)

weft_add_dll(dxgi exports.cpp)
target_link_libraries(dxgi PRIVATE weft_dxgi)
