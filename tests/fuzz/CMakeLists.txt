foreach(kind dxbc legacy)
    add_executable(weft_fuzz_${kind} ${kind}_fuzzer.cpp harness.cpp)
    target_link_libraries(weft_fuzz_${kind} PRIVATE weft_test_support)
    if(WEFT_FUZZERS)
        target_link_options(weft_fuzz_${kind} PRIVATE -fsanitize=fuzzer)
    else()
        # Only the linter looks at them in other builds.
        set_target_properties(weft_fuzz_${kind} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endforeach()

if(WEFT_FUZZERS)
    # The parsers' comparisons tell the fuzzer which values to try.
    file(GLOB parsers ${PROJECT_SOURCE_DIR}/src/shader/dxbc*.cpp ${PROJECT_SOURCE_DIR}/src/shader/legacy_tokens.cpp)
    list(FILTER parsers EXCLUDE REGEX checksum)
    set_source_files_properties(${parsers} TARGET_DIRECTORY weft_core PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=trace-cmp)
endif()
