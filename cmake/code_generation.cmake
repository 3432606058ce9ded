# What applies to everything that is compiled here, the libraries included.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and looking for them would preprocess each file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_program(WEFT_CCACHE ccache)
if(WEFT_CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${WEFT_CCACHE})
endif()

# Images must be bit-identical everywhere, so the compiler may fuse nothing and must not use the x87's wider floats.
# The baseline is SSE2: anything wider is emitted at run time.
add_compile_options(-ffp-contract=off)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    # 32-bit callers align the stack to 4 bytes only.
    add_compile_options(-msse2 -mfpmath=sse -mstackrealign)
endif()

if(WIN32)
    # The C++ run time goes inside each binary, so that a user copies two DLLs and nothing else.
    add_link_options(-static)
endif()
