add_library(weft_difference STATIC compare/difference.cpp)
target_include_directories(weft_difference PUBLIC .)
target_link_libraries(weft_difference PUBLIC weft_kit)

add_library(weft_comparison STATIC compare/comparison.cpp)
target_link_libraries(weft_comparison PUBLIC weft_difference)

add_executable(weft-compare compare/main.cpp)
target_link_libraries(weft-compare PRIVATE weft_comparison)
if(WIN32)
    target_link_options(weft-compare PRIVATE -municode)
else()
    # The package's copy then needs only the C library.
    target_link_options(weft-compare PRIVATE -static-libstdc++ -static-libgcc)

    add_executable(weft_settings_page settings_page.cpp)
    target_link_libraries(weft_settings_page PRIVATE weft_core)
endif()
