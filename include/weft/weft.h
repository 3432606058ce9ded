/* What Direct3D has no call for. This needs no library to link, and works whichever Direct3D the program has loaded. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <windows.h>

/* The version of Weft, such as "0.1.0", if the loaded DLL of that name, such as "d3d11.dll", is Weft's. Otherwise NULL.
 * The text lasts as long as the DLL stays loaded. */
static inline const char* weftVersionOf(const char* dllName) {
    /* NOLINTBEGIN(modernize-*): this is also C. */
    HMODULE dll = GetModuleHandleA(dllName);
    FARPROC function = dll ? GetProcAddress(dll, "WeftGetVersion") : NULL;
    return function ? ((const char* (*)(void))(void (*)(void))function)() : NULL;
    /* NOLINTEND(modernize-*) */
}

#endif
