# This one replaces operator new, so it is a program of its own.
add_executable(weft_allocation_tests allocation_test.cpp)
target_link_libraries(weft_allocation_tests PRIVATE weft_test_support weft_catch_main)
add_test(NAME allocation COMMAND weft_allocation_tests)

add_executable(weft_trace_tests trace_test.cpp)
target_link_libraries(weft_trace_tests PRIVATE weft_prediction weft_test_support weft_catch_main)
add_test(NAME trace COMMAND weft_trace_tests)
