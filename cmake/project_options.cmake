# What applies to Weft's own code only.
option(WEFT_SANITIZE "Build with assertions and the address and undefined-behaviour sanitizers" OFF)
option(WEFT_SANITIZE_THREADS "Build with the thread sanitizer; oneTBB needs TBB_SANITIZE=thread too" OFF)

# Direct3D's structures are filled with designated initializers, which leave the other members zero on purpose.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# Clang is here for its sanitizers; the warnings are GCC's business.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_compile_options(-w)
endif()

if(WEFT_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options(${sanitizers} -O1 -fno-omit-frame-pointer -UNDEBUG -D_GLIBCXX_ASSERTIONS)
    add_link_options(${sanitizers})
    # asmjit's headers must agree with its library about this.
    add_compile_definitions(ASMJIT_BUILD_RELEASE)
    if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
        # These counters cost the tests little, and let the fuzzers share their build.
        set(WEFT_FUZZERS ON)
        add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
        # Generated code has no type for this check to read.
        add_compile_options(-fno-sanitize=function)
    endif()
elseif(WEFT_SANITIZE_THREADS)
    add_compile_options(-fsanitize=thread -O1)
    add_link_options(-fsanitize=thread)
endif()

# A program finds the DLLs because they are beside it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(WIN32)
    set(CMAKE_SHARED_LIBRARY_PREFIX "")
    add_compile_definitions(NOMINMAX)
endif()
