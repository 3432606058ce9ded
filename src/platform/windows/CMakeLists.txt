# What the DLLs share: COM's basics, windows, monitors and presentation.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weft_windows STATIC ${sources})
target_link_libraries(weft_windows PUBLIC weft_core gdi32 user32)
# oneTBB comes later on the linker's line, so thread_exit.cpp has to be asked for. 32-bit names have one more underscore.
set(prefix $<$<EQUAL:${CMAKE_SIZEOF_VOID_P},4>:_>)
target_link_options(weft_windows INTERFACE LINKER:--wrap=__cxa_thread_atexit,-u,${prefix}__wrap___cxa_thread_atexit)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")

# A DLL made of the calling folder's sources that match the pattern.
# It exports what NAME.def lists, undecorated also on x86.
function(weft_add_dll name pattern)
    file(GLOB sources CONFIGURE_DEPENDS ${pattern})
    add_library(${name} SHARED ${sources} ${name}.def)
    target_link_libraries(${name} PRIVATE weft_inspect weft_windows)
    target_link_options(${name} PRIVATE LINKER:--enable-stdcall-fixup)
    install(TARGETS ${name} RUNTIME DESTINATION . COMPONENT dist)
endfunction()
