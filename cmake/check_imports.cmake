# cmake -DOBJDUMP=... -DDLL=... -P check_imports.cmake
# Fails if the DLL needs anything but Windows' own non-graphics DLLs and GDI, or forwards an export.
cmake_minimum_required(VERSION 4.4)
set(allowed advapi32 gdi32 kernel32 msvcrt ntdll user32)

execute_process(COMMAND ${OBJDUMP} -p ${DLL} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
string(TOLOWER "${headers}" headers)

string(REGEX MATCHALL "dll name: [^\n]+" imports "${headers}")
list(TRANSFORM imports REPLACE "^dll name: |\\.dll$" "")
if(NOT "kernel32" IN_LIST imports)
    message(FATAL_ERROR "Cannot read the imports of ${DLL}")
endif()
list(REMOVE_ITEM imports ${allowed})
if(imports)
    message(FATAL_ERROR "${DLL} must not import: ${imports}")
endif()
if(headers MATCHES "forwarder rva[^\n]*")
    message(FATAL_ERROR "${DLL} forwards an export: ${CMAKE_MATCH_0}")
endif()
