# What the sample and the benchmark share. It knows nothing of Weft.

# stb's headers are their own sources.
set(stb_source ${CMAKE_CURRENT_BINARY_DIR}/stb.cpp)
file(CONFIGURE OUTPUT ${stb_source} CONTENT [[
#include <string.h>
#include <stb_dxt.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stb_perlin.h>
]])
add_library(weft_stb STATIC ${stb_source})
target_link_libraries(weft_stb PUBLIC weft::stb)
target_compile_definitions(weft_stb PRIVATE STB_DXT_IMPLEMENTATION STB_IMAGE_IMPLEMENTATION STBI_ONLY_PNG
                                            STB_IMAGE_WRITE_IMPLEMENTATION STB_PERLIN_IMPLEMENTATION)
target_compile_options(weft_stb PRIVATE -w)

add_library(weft_kit STATIC image.cpp options.cpp)
target_include_directories(weft_kit PUBLIC ..)
target_link_libraries(weft_kit PUBLIC weft::glm weft::gsl weft_stb)

if(WIN32)
    target_sources(weft_kit PRIVATE gpu.cpp patterns.cpp pipeline.cpp shapes.cpp texture.cpp)
    # The system's import library, as for any program. Plain `d3d11` would name Weft's target.
    target_link_libraries(weft_kit PUBLIC -ld3d11)
endif()
