#include "dxgi/alt_enter.h"

#include "platform/windows/process.h"

#include <vector>

namespace weft::dxgi {
namespace {

struct Hooks {
    std::recursive_mutex mutex; ///< Held while a swap chain switches, so that no other thread destroys it meanwhile.
    std::vector<const AltEnterHook*> list;
};

Hooks& hooks() {
    static auto& instance = *new Hooks; // Never destroyed: swap chains may be released after static destructors.
    return instance;
}

bool isAltEnter(const MSG& message) {
    const WORD keyFlags = HIWORD(message.lParam);
    return message.message == WM_SYSKEYDOWN && message.wParam == VK_RETURN &&
           (keyFlags & (KF_ALTDOWN | KF_REPEAT)) == KF_ALTDOWN;
}

} // namespace

void WindowAssociations::set(HWND window, UINT flags) {
    const std::lock_guard lock(mutex_);
    if (window)
        flags_[window] = flags;
    else
        flags_.clear();
}

bool WindowAssociations::allowsAltEnter(HWND window) const {
    const std::lock_guard lock(mutex_);
    const auto entry = flags_.find(window);
    return entry == flags_.end() || (entry->second & (DXGI_MWA_NO_WINDOW_CHANGES | DXGI_MWA_NO_ALT_ENTER)) == 0;
}

AltEnterHook::AltEnterHook(HWND window, IDXGISwapChain& swapChain, const WindowAssociations& associations)
    : window_(window), swapChain_(&swapChain), associations_(&associations) {
    DWORD process = 0;
    const DWORD thread = GetWindowThreadProcessId(window, &process);
    if (process != GetCurrentProcessId()) return;
    pinModule();
    const std::lock_guard lock(hooks().mutex);
    hooks().list.push_back(this);
    hook_ = SetWindowsHookExW(WH_GETMESSAGE, onMessage, nullptr, thread);
}

AltEnterHook::~AltEnterHook() {
    if (hook_) UnhookWindowsHookEx(hook_);
    const std::lock_guard lock(hooks().mutex);
    std::erase(hooks().list, this);
}

LRESULT CALLBACK AltEnterHook::onMessage(int code, WPARAM removal, LPARAM message) {
    if (code == HC_ACTION && (removal & PM_REMOVE)) {
        MSG& taken = *reinterpret_cast<MSG*>(message); // NOLINT(performance-no-int-to-ptr)
        // Once handled, it must not reach the hook of another swap chain on this thread.
        if (isAltEnter(taken) && toggle(taken.hwnd)) taken.message = WM_NULL;
    }
    return CallNextHookEx(nullptr, code, removal, message);
}

bool AltEnterHook::toggle(HWND window) {
    const std::lock_guard lock(hooks().mutex);
    for (const AltEnterHook* hook : hooks().list) {
        if (hook->window_ != window || !hook->associations_->allowsAltEnter(window)) continue;
        BOOL fullscreen = FALSE;
        hook->swapChain_->GetFullscreenState(&fullscreen, nullptr);
        hook->swapChain_->SetFullscreenState(!fullscreen, nullptr);
        return true;
    }
    return false;
}

} // namespace weft::dxgi
