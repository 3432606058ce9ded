# A project of its own, whose test renders on Weft and compares the frame with a golden image. See docs/ci.md.
cmake_minimum_required(VERSION 4.4)
project(GoldenTest LANGUAGES C)

if(WEFT_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Weft GIT_REPOSITORY ${WEFT_GIT_URL} GIT_TAG ${WEFT_GIT_TAG})
    FetchContent_MakeAvailable(Weft)
else()
    find_package(Weft REQUIRED)
endif()

add_executable(triangle triangle.c)
target_link_libraries(triangle PRIVATE Weft::weft d3d11 d3dcompiler dxguid)
weft_deploy(triangle)

if(NOT CMAKE_HOST_WIN32)
    set(launcher Weft::run)
endif()
enable_testing()
add_test(NAME render COMMAND ${launcher} $<TARGET_FILE:triangle>)
add_test(NAME compare COMMAND Weft::compare ${PROJECT_SOURCE_DIR}/golden frames --diff differences)
set_tests_properties(render PROPERTIES FIXTURES_SETUP frames ENVIRONMENT "WEFT_CAPTURE=frames;WEFT_FAIL_ON_ERROR=1")
set_tests_properties(compare PROPERTIES FIXTURES_REQUIRED frames)
