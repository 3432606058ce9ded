#include "platform/windows/process.h"

#include <windows.h>

extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace weft {

void pinModule() noexcept {
    static const char kInThisModule = 0;
    pinModuleAt(&kInThisModule);
}

void pinModuleAt(const void* address) noexcept {
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       static_cast<const wchar_t*>(address), &module);
}

bool processIsExiting() noexcept { return RtlDllShutdownInProgress() != 0; }

} // namespace weft
