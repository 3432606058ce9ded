# Everything below the Direct3D interfaces. It includes no Windows header, and also builds natively.
file(GLOB sources CONFIGURE_DEPENDS platform/*.cpp jit/*.cpp format/*.cpp shader/*.cpp raster/*.cpp command/*.cpp)
list(FILTER sources EXCLUDE REGEX /settings_file.cpp$)
set_source_files_properties(platform/trace.cpp PROPERTIES COMPILE_OPTIONS -Os)
add_library(weft_core STATIC ${sources})
target_include_directories(weft_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_core PUBLIC weft::gsl TBB::tbb asmjit::asmjit PRIVATE weft::json)

# Only this file sees toml++, of which size matters and speed does not.
add_library(weft_settings_file OBJECT platform/settings_file.cpp)
target_include_directories(weft_settings_file PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_settings_file PRIVATE weft::tomlplusplus)
target_compile_options(weft_settings_file PRIVATE -Os)
target_sources(weft_core PRIVATE $<TARGET_OBJECTS:weft_settings_file>)

if(WIN32)
    target_link_libraries(weft_core PUBLIC ntdll)
    add_subdirectory(platform/windows)
    add_subdirectory(inspect)
    add_subdirectory(dxgi)
    add_subdirectory(d3d11)
    add_subdirectory(d3d9)
endif()
