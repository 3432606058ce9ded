# Toolchain file for MinGW-w64. WEFT_MINGW_CPU is x86_64 or i686.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WEFT_MINGW_CPU CMAKE_PROGRAM_PATH)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR ${WEFT_MINGW_CPU})

# Debian has a compiler for each thread model, and std::thread needs the POSIX one.
set(triple ${WEFT_MINGW_CPU}-w64-mingw32)
find_program(CMAKE_CXX_COMPILER NAMES ${triple}-g++-posix ${triple}-g++ REQUIRED)
find_program(CMAKE_C_COMPILER NAMES ${triple}-gcc-posix ${triple}-gcc REQUIRED)
find_program(CMAKE_RC_COMPILER NAMES ${triple}-windres REQUIRED)

set(CMAKE_FIND_ROOT_PATH /usr/${triple})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
