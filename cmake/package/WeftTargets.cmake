# What a project that uses Weft gets, from the package and from the sources alike:
#
#   weft_deploy(target)   puts the DLLs of the target's bitness beside it
#   Weft::weft            has <weft/weft.h>, and nothing to link
#   Weft::compare         weft-compare, for the machine that builds
#   Weft::run             weft-run, which runs a Windows program under Wine

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(WEFT_ARCH x86)
else()
    set(WEFT_ARCH x64)
endif()

function(weft_define_targets include dlls compare run)
    if(TARGET Weft::weft)
        return()
    endif()
    add_library(Weft::weft INTERFACE IMPORTED GLOBAL)
    set_target_properties(Weft::weft PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${include}" WEFT_DLLS "${dlls}")
    foreach(tool compare run)
        add_executable(Weft::${tool} IMPORTED GLOBAL)
        # An imported program is never given to the cross-compiling emulator.
        set_target_properties(Weft::${tool} PROPERTIES IMPORTED_LOCATION "${${tool}}")
    endforeach()
endfunction()

function(weft_deploy target)
    if(NOT WIN32)
        message(FATAL_ERROR "weft_deploy: ${target} must be built for Windows")
    endif()
    get_target_property(dlls Weft::weft WEFT_DLLS)
    # A step of its own runs even when the target needs no linking, and may be added from any folder.
    add_custom_target(${target}_weft
        COMMAND ${CMAKE_COMMAND} -E make_directory $<TARGET_FILE_DIR:${target}>
        COMMAND ${CMAKE_COMMAND} -E copy_if_different ${dlls} $<TARGET_FILE_DIR:${target}>
        VERBATIM)
    add_dependencies(${target}_weft Weft::weft)
    add_dependencies(${target} ${target}_weft)
endfunction()
