# One version of each library: the one in Debian 12. There the scripts put Debian's copy in build/deps; a library
# that is not in that folder comes from its upstream release.
include(FetchContent)

set(WEFT_DEPS_DIR ${PROJECT_SOURCE_DIR}/build/deps CACHE PATH "Local copies of the libraries, one folder each")

# Sets ${name}_SOURCE_DIR.
function(weft_locate name repository revision)
    if(EXISTS ${WEFT_DEPS_DIR}/${name})
        set(${name}_SOURCE_DIR ${WEFT_DEPS_DIR}/${name})
    else()
        # Naming a folder that does not exist keeps the library's own CMakeLists.txt from being added.
        FetchContent_Declare(${name} URL https://github.com/${repository}/archive/${revision}.tar.gz SOURCE_SUBDIR none)
        FetchContent_MakeAvailable(${name})
    endif()
    set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# The upstream release has its headers in `folder`/`headers`. Debian has the same in /usr/include, of which a cross
# compiler must see that one folder and no other.
function(weft_header_library name repository revision folder headers)
    cmake_host_system_information(RESULT distribution QUERY DISTRIB_VERSION_CODENAME)
    cmake_path(GET headers FILENAME installed)
    set(link ${WEFT_DEPS_DIR}/${name}/${folder}/${headers})
    cmake_path(NORMAL_PATH link)
    if(distribution STREQUAL "bookworm" AND EXISTS /usr/include/${installed} AND NOT EXISTS ${link})
        cmake_path(GET link PARENT_PATH parent)
        file(MAKE_DIRECTORY ${parent})
        file(CREATE_LINK /usr/include/${installed} ${link} SYMBOLIC)
    endif()
    weft_locate(${name} ${repository} ${revision})
    add_library(weft::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(weft::${name} INTERFACE ${${name}_SOURCE_DIR}/${folder})
endfunction()

function(weft_source_library name repository revision)
    weft_locate(${name} ${repository} ${revision})
    set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
    set(CMAKE_MESSAGE_LOG_LEVEL ERROR)
    # Debian 12's oneTBB asks for policies that CMake 4 no longer has.
    set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
    # As one file, a library compiles in a fifth of the time.
    set(CMAKE_UNITY_BUILD ON)
    set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
    add_subdirectory(${${name}_SOURCE_DIR} deps/${name} EXCLUDE_FROM_ALL SYSTEM)
endfunction()

weft_header_library(gsl microsoft/GSL v4.0.0 include gsl)
weft_header_library(tomlplusplus marzer/tomlplusplus v3.3.0 include toml++)
weft_header_library(json nlohmann/json v3.11.2 include nlohmann)
weft_header_library(catch2 catchorg/Catch2 v2.13.10 single_include catch2)
weft_header_library(glm g-truc/glm 0.9.9.8 . glm)
weft_header_library(stb nothings/stb 8b5f1f3 . ../stb)

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(BUILD_SHARED_LIBS OFF)

set(TBB_TEST OFF)
set(TBB_STRICT OFF)
set(TBBMALLOC_BUILD OFF)
set(TBB_ENABLE_IPO OFF)
set(TBB_DISABLE_HWLOC_AUTOMATIC_SEARCH ON)
weft_source_library(onetbb oneapi-src/oneTBB v2021.8.0)
target_compile_options(tbb PRIVATE -w)
# The names in these two clash with the others'.
get_target_property(tbb_folder tbb SOURCE_DIR)
set_source_files_properties(${tbb_folder}/itt_notify.cpp ${tbb_folder}/parallel_pipeline.cpp TARGET_DIRECTORY tbb
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set(ASMJIT_STATIC ON)
set(ASMJIT_NO_FOREIGN ON)
set(ASMJIT_NO_INSTALL ON)
weft_source_library(asmjit asmjit/asmjit 5b5b0b3)
target_compile_options(asmjit PRIVATE -w)
# Its ARM files do not link with ASMJIT_NO_FOREIGN.
get_target_property(asmjit_sources asmjit SOURCES)
list(FILTER asmjit_sources EXCLUDE REGEX "/asmjit/arm/")
set_target_properties(asmjit PROPERTIES SOURCES "${asmjit_sources}")
