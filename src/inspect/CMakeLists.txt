file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_inspect STATIC ${sources})
target_include_directories(weft_inspect PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(weft_inspect PUBLIC weft_windows PRIVATE weft::stb)
