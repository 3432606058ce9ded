#include "platform/windows/process.h"

#include <windows.h>

extern "C" BOOLEAN NTAPI RtlDllShutdownInProgress();

namespace weft {

void pinModule() noexcept {
    static const wchar_t kAddressInModule = 0;
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &kAddressInModule,
                       &module);
}

bool processIsExiting() noexcept { return RtlDllShutdownInProgress() != 0; }

} // namespace weft
