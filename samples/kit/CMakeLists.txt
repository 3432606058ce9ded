# What the samples and the benchmark share. It knows nothing of Weft.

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
    target_sources(weft_kit PRIVATE com.cpp court.cpp mipmaps.cpp patterns.cpp sample.cpp shapes.cpp window.cpp)

    # These link the system's import libraries, as any program does. Plain `d3d11` would name Weft's target.
    add_library(weft_kit11 STATIC gpu.cpp pipeline.cpp texture.cpp)
    target_link_libraries(weft_kit11 PUBLIC weft_kit -ld3d11)
    add_library(weft_kit9 STATIC gpu9.cpp)
    target_link_libraries(weft_kit9 PUBLIC weft_kit -ld3d9)
endif()
