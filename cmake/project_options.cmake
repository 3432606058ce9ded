# What applies to Weft's own code only.
option(WEFT_SANITIZE "Build with assertions and the address and undefined-behaviour sanitizers" OFF)

# Direct3D's structures are filled with designated initializers, which leave the other members zero on purpose.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)

if(WEFT_SANITIZE)
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_compile_options(${sanitizers} -O1 -fno-omit-frame-pointer -UNDEBUG -D_GLIBCXX_ASSERTIONS)
    add_link_options(${sanitizers})
    # asmjit's headers must agree with its library about this.
    add_compile_definitions(ASMJIT_BUILD_RELEASE)
endif()

# A program finds the DLLs because they are beside it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(WIN32)
    set(CMAKE_SHARED_LIBRARY_PREFIX "")
    add_compile_definitions(NOMINMAX)
endif()
