add_executable(weft_tool_tests compare_test.cpp predict_test.cpp settings_file_test.cpp)
target_link_libraries(weft_tool_tests PRIVATE weft_comparison weft_core weft_prediction weft_catch_main)
add_test(NAME tools COMMAND weft_tool_tests)

add_dependencies(weft_tool_tests weft_settings_page)
add_test(NAME settings_page COMMAND weft_settings_page check ${PROJECT_SOURCE_DIR}/docs/settings.md)

add_test(NAME weft_run COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/weft_run_test.sh)
add_test(NAME layers COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake)
