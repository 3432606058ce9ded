// Linked into each of the programs, whose own sources are not edited. The linker sends their calls of NAME to the
// __wrap_NAME here. This fixes the clock, hides the mouse, turns off waiting for the display and forbids a fallback to
// another renderer. With REALAPPS_RESULTS it also takes a picture of the screen, may time frames, and ends the program.

#include <windows.h>

#include <d3d11.h>
#include <d3d9.h>
#include <psapi.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

/// Stands in for a function of a DLL, which stays in reach as __real___imp_NAME.
#define HOOK(type, name, ...)                                                                                          \
    extern "C" type (*__real___imp_##name)(__VA_ARGS__);                                                               \
    static type name##Hook(__VA_ARGS__);                                                                               \
    extern "C" {                                                                                                       \
    type (*__wrap___imp_##name)(__VA_ARGS__) = name##Hook;                                                             \
    }                                                                                                                  \
    static type name##Hook(__VA_ARGS__)

namespace {

constexpr int kPictureFrame = 20;
constexpr int kFirstTimedFrame = kPictureFrame + 10;
constexpr LONGLONG kTicksASecond = 10'000'000;
constexpr LONGLONG kTicksAFrame = kTicksASecond / 20;

std::atomic<int> frames;
POINT cursor{-1000, -1000}; ///< From the window's corner.

void endFrame();

std::string setting(const std::string& name) {
    const char* value = std::getenv(("REALAPPS_" + name).c_str());
    return value ? value : "";
}

bool onPeer() { return setting("BACKEND") == "dxvk" || setting("BACKEND") == "wined3d"; }

void fail(const char* why) {
    std::fprintf(stderr, "realapps: %s\n", why);
    std::fflush(nullptr);
    TerminateProcess(GetCurrentProcess(), 3);
}

HWND window() {
    static HWND found;
    const auto visit = [](HWND candidate, LPARAM) -> BOOL {
        DWORD process = 0;
        GetWindowThreadProcessId(candidate, &process);
        if (process == GetCurrentProcessId() && IsWindowVisible(candidate)) found = candidate;
        return !found;
    };
    if (!found) EnumWindows(visit, 0);
    return found;
}

RECT bounds() {
    RECT area{};
    GetWindowRect(window(), &area);
    return area;
}

BOOL peek(decltype(&PeekMessageA) real, MSG* message, HWND window, UINT first, UINT last, UINT flags) {
    const BOOL got = real(message, window, first, last, flags);
    if (got && message->message >= WM_MOUSEFIRST && message->message <= WM_MOUSELAST) message->message = WM_NULL;
#if defined(SHIM_imgui) || defined(SHIM_irrlicht)
    if (!got && !last) endFrame(); // These empty their message queue once a frame.
#endif
    return got;
}

void* exchangeReadOnly(void** slot, void* value) {
    DWORD protection = 0;
    void* old = *slot;
    VirtualProtect(slot, sizeof *slot, PAGE_EXECUTE_READWRITE, &protection);
    *slot = value;
    VirtualProtect(slot, sizeof *slot, protection, &protection);
    return old;
}

} // namespace

HOOK(BOOL, QueryPerformanceFrequency, LARGE_INTEGER* ticks) {
    ticks->QuadPart = kTicksASecond;
    return TRUE;
}
HOOK(BOOL, QueryPerformanceCounter, LARGE_INTEGER* ticks) {
    ticks->QuadPart = kTicksASecond + frames * kTicksAFrame;
    return TRUE;
}
HOOK(BOOL, GetCursorPos, POINT* place) {
    const RECT area = bounds();
    *place = {cursor.x + area.left, cursor.y + area.top};
    return TRUE;
}
HOOK(BOOL, SetCursorPos, int x, int y) {
    const RECT area = bounds();
    cursor = {x - area.left, y - area.top};
    return TRUE;
}
HOOK(HWND, GetActiveWindow) { return window(); }
HOOK(BOOL, PeekMessageA, MSG* message, HWND window, UINT first, UINT last, UINT flags) {
    return peek(__real___imp_PeekMessageA, message, window, first, last, flags);
}
HOOK(BOOL, PeekMessageW, MSG* message, HWND window, UINT first, UINT last, UINT flags) {
    return peek(__real___imp_PeekMessageW, message, window, first, last, flags);
}

namespace {

/// Wine sends what GDI has drawn to the screen when a thread finds its message queue empty.
void flushDrawing() {
    MSG message;
    __real___imp_PeekMessageA(&message, nullptr, WM_APP, WM_APP, PM_NOREMOVE);
}

/// Present may return before its frame is shown.
void waitUntilQuiet() {
    for (ULONGLONG i = 0, before = 0; i < 100; ++i) {
        ULONGLONG times[4];
        auto* asFileTimes = reinterpret_cast<FILETIME*>(times);
        GetProcessTimes(GetCurrentProcess(), asFileTimes, asFileTimes + 1, asFileTimes + 2, asFileTimes + 3);
        if (i != 0 && times[2] + times[3] - before <= kTicksASecond / 100) break;
        before = times[2] + times[3];
        flushDrawing();
        Sleep(200);
    }
}

/// What the screen shows of the window, once it has settled.
class Screenshot {
public:
    Screenshot() {
        waitUntilQuiet();
        RECT client{};
        POINT origin{};
        GetClientRect(window(), &client);
        ClientToScreen(window(), &origin);
        width_ = client.right;
        height_ = client.bottom;
        info_ = {{sizeof(BITMAPINFOHEADER), width_, -height_, 1, 32}};
        bitmap_ = CreateDIBSection(nullptr, &info_, DIB_RGB_COLORS, reinterpret_cast<void**>(&pixels_), nullptr, 0);
        SelectObject(context_, bitmap_);
        if (!BitBlt(context_, 0, 0, width_, height_, GetDC(nullptr), origin.x, origin.y, SRCCOPY))
            fail("cannot read the screen");
    }
    ~Screenshot() {
        DeleteDC(context_);
        DeleteObject(bitmap_);
    }

    void save(const std::string& path) const {
        const uint32_t* end = pixels_ + width_ * height_;
        if (std::count<const uint32_t*>(pixels_, end, *pixels_) == end - pixels_) fail("the window is blank");
        RECT area{};
        if (std::sscanf(setting("HIDDEN").c_str(), "%ld%ld%ld%ld", &area.left, &area.top, &area.right, &area.bottom) >
            0)
            FillRect(context_, &area, static_cast<HBRUSH>(GetStockObject(BLACK_BRUSH)));
        GdiFlush();
        std::vector<uint8_t> rgb;
        for (const uint32_t* pixel = pixels_; pixel != end; ++pixel)
            for (const int shift : {16, 8, 0}) rgb.push_back(*pixel >> shift);
        if (!stbi_write_png(path.c_str(), width_, height_, 3, rgb.data(), 0)) fail("cannot write the picture");
    }

    /// The least that any renderer on the CPU must do for a frame.
    void show() const {
        HDC target = GetDC(window());
        SetDIBitsToDevice(target, 0, 0, width_, height_, 0, 0, 0, height_, pixels_, &info_, DIB_RGB_COLORS);
        ReleaseDC(window(), target);
        flushDrawing();
    }

private:
    HDC context_ = CreateCompatibleDC(nullptr);
    HBITMAP bitmap_;
    BITMAPINFO info_;
    uint32_t* pixels_;
    LONG width_;
    LONG height_;
};

class Stopwatch {
public:
    Stopwatch(size_t mostLaps, double mostSeconds) : mostLaps_(mostLaps), mostSeconds_(mostSeconds) {}

    /// Returns whether another lap is wanted.
    bool lap() {
        LARGE_INTEGER ticks;
        LARGE_INTEGER frequency;
        __real___imp_QueryPerformanceCounter(&ticks);
        __real___imp_QueryPerformanceFrequency(&frequency);
        seconds_.push_back(static_cast<double>(ticks.QuadPart) / frequency.QuadPart);
        return seconds_.size() <= mostLaps_ && seconds_.back() - seconds_.front() < mostSeconds_;
    }

    /// In the form of the benchmark's harness.
    void save(const std::string& path) const {
        PROCESS_MEMORY_COUNTERS memory{};
        GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
        FILE* file = std::fopen(path.c_str(), "wb");
        if (!file) fail("cannot write the times");
        std::fprintf(file, "%u", static_cast<unsigned>(memory.PeakWorkingSetSize >> 20));
        for (size_t i = 1; i < seconds_.size(); ++i) std::fprintf(file, " %g", 1000 * (seconds_[i] - seconds_[i - 1]));
        std::fputc('\n', file);
        std::fclose(file);
    }

private:
    size_t mostLaps_;
    double mostSeconds_;
    std::vector<double> seconds_;
};

/// Returns whether another frame is wanted.
bool timeFrame(const std::string& results) {
    static Stopwatch program(std::stoul(setting("FRAMES")), std::stod(setting("SECONDS")));
    if (frames < kFirstTimedFrame || program.lap()) return true;
    program.save(results + ".times");
    if (onPeer()) return false; // Their windows are not GDI's.
    const Screenshot frame;
    Stopwatch windowSystem(1000, 0.25);
    while (windowSystem.lap()) frame.show();
    windowSystem.save(results + ".window");
    return false;
}

void endFrame() {
    static const std::string kResults = setting("RESULTS");
    static const bool kTimed = !setting("FRAMES").empty();
    static bool closing = false;
    ++frames;
    if (kResults.empty() || closing) return;
    if (frames == kPictureFrame - 5) { // The display is shared: go on top, in the corner that others use least.
        const RECT area = bounds();
        SetWindowPos(window(), HWND_TOPMOST, GetSystemMetrics(SM_CXSCREEN) - (area.right - area.left),
                     GetSystemMetrics(SM_CYSCREEN) - (area.bottom - area.top), 0, 0,
                     SWP_NOSIZE | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS);
    }
    if (frames == kPictureFrame) Screenshot().save(kResults + ".png");
    closing = frames >= kPictureFrame && !(kTimed && timeFrame(kResults));
    if (closing) PostMessageA(window(), WM_CLOSE, 0, 0);
}

BOOL describeModeAt60Hz(LPCWSTR device, DWORD index, DEVMODEW* mode) {
    const BOOL found = EnumDisplaySettingsW(device, index, mode);
    if (found && !mode->dmDisplayFrequency) mode->dmDisplayFrequency = 60;
    return found;
}

/// DXVK's Present divides by the refresh rate, and Xvfb reports 0 Hz.
[[gnu::constructor]] void patchDxvk() {
    if (setting("BACKEND") != "dxvk") return;
    auto* base = reinterpret_cast<char*>(LoadLibraryA("dxgi.dll"));
    const auto* headers =
        reinterpret_cast<IMAGE_NT_HEADERS*>(base + reinterpret_cast<IMAGE_DOS_HEADER*>(base)->e_lfanew);
    const IMAGE_DATA_DIRECTORY imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT];
    const auto real = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA("user32"), "EnumDisplaySettingsW"));
    auto** slots = reinterpret_cast<void**>(base + imports.VirtualAddress);
    for (void** slot = slots; slot < slots + imports.Size / sizeof *slot; ++slot)
        if (*slot == real) exchangeReadOnly(slot, reinterpret_cast<void*>(describeModeAt60Hz));
}

} // namespace

#ifdef SHIM_imgui
namespace {

template <class Function>
void replaceMethod(IUnknown* object, int index, Function& real, Function replacement) {
    void** slot = *reinterpret_cast<void***>(object) + index;
    if (!real) real = reinterpret_cast<Function>(exchangeReadOnly(slot, reinterpret_cast<void*>(replacement)));
}

HRESULT (*realPresent)(IDXGISwapChain*, UINT, UINT);
HRESULT presentAtOnce(IDXGISwapChain* swapChain, UINT /*interval*/, UINT flags) {
    return realPresent(swapChain, 0, flags);
}

HRESULT (*realCreateDevice)(IDirect3D9*, UINT, D3DDEVTYPE, HWND, DWORD, D3DPRESENT_PARAMETERS*, IDirect3DDevice9**);
HRESULT createHastyDevice(IDirect3D9* direct3d, UINT adapter, D3DDEVTYPE type, HWND focus, DWORD flags,
                          D3DPRESENT_PARAMETERS* parameters, IDirect3DDevice9** device) {
    parameters->PresentationInterval = D3DPRESENT_INTERVAL_IMMEDIATE;
    return realCreateDevice(direct3d, adapter, type, focus, flags, parameters, device);
}

} // namespace

extern "C" decltype(D3D11CreateDeviceAndSwapChain) __real_D3D11CreateDeviceAndSwapChain;
extern "C" HRESULT __wrap_D3D11CreateDeviceAndSwapChain(IDXGIAdapter* adapter, D3D_DRIVER_TYPE type, HMODULE software,
                                                        UINT flags, const D3D_FEATURE_LEVEL* levels, UINT levelCount,
                                                        UINT version, const DXGI_SWAP_CHAIN_DESC* desc,
                                                        IDXGISwapChain** swapChain, ID3D11Device** device,
                                                        D3D_FEATURE_LEVEL* level, ID3D11DeviceContext** context) {
    constexpr int kPresent = 8;
    const HRESULT result = __real_D3D11CreateDeviceAndSwapChain(adapter, type, software, flags, levels, levelCount,
                                                                version, desc, swapChain, device, level, context);
    if (SUCCEEDED(result)) replaceMethod(*swapChain, kPresent, realPresent, presentAtOnce);
    return result;
}

extern "C" decltype(Direct3DCreate9) __real_Direct3DCreate9;
extern "C" IDirect3D9* __wrap_Direct3DCreate9(UINT version) {
    constexpr int kCreateDevice = 16;
    IDirect3D9* direct3d = __real_Direct3DCreate9(version);
    if (direct3d) replaceMethod(direct3d, kCreateDevice, realCreateDevice, createHastyDevice);
    return direct3d;
}
#endif

#ifdef SHIM_sdl
#include <SDL.h>

extern "C" decltype(SDL_CreateRenderer) __real_SDL_CreateRenderer;
extern "C" SDL_Renderer* __wrap_SDL_CreateRenderer(SDL_Window* window, int /*driver*/, Uint32 flags) {
    const std::string wanted = setting("API") == "d3d9" ? "direct3d" : "direct3d11";
    SDL_Renderer* renderer = nullptr;
    SDL_RendererInfo info;
    for (int i = 0; SDL_GetRenderDriverInfo(i, &info) == 0; ++i)
        if (info.name == wanted) renderer = __real_SDL_CreateRenderer(window, i, flags);
    if (!renderer) fail(SDL_GetError());
    return renderer;
}

/// On Windows 8 and later SDL needs IDXGISwapChain1::SetRotation, which both peers lack. Only they are excused.
extern "C" BOOL __wrap_WIN_IsWindows8OrGreater() { return !onPeer(); }

extern "C" decltype(SDL_RenderPresent) __real_SDL_RenderPresent;
extern "C" void __wrap_SDL_RenderPresent(SDL_Renderer* renderer) {
    __real_SDL_RenderPresent(renderer);
    endFrame();
}
#endif

#ifdef SHIM_bgfx
#include <bgfx/bgfx.h>

extern "C" decltype(bgfx::frame) __real__ZN4bgfx5frameEb;
extern "C" uint32_t __wrap__ZN4bgfx5frameEb(bool capture) {
    const uint32_t number = __real__ZN4bgfx5frameEb(capture);
    endFrame();
    return number;
}

extern "C" decltype(bgfx::init) __real__ZN4bgfx4initERKNS_4InitE;
extern "C" bool __wrap__ZN4bgfx4initERKNS_4InitE(const bgfx::Init& asked) {
    bgfx::Init init = asked;
    init.resolution.reset &= ~BGFX_RESET_VSYNC;
    if (!__real__ZN4bgfx4initERKNS_4InitE(init) || bgfx::getRendererType() != init.type)
        fail("bgfx could not start its renderer");
    return true;
}

extern "C" decltype(bgfx::reset) __real__ZN4bgfx5resetEjjjNS_13TextureFormat4EnumE;
extern "C" void __wrap__ZN4bgfx5resetEjjjNS_13TextureFormat4EnumE(uint32_t width, uint32_t height, uint32_t flags,
                                                                  bgfx::TextureFormat::Enum format) {
    __real__ZN4bgfx5resetEjjjNS_13TextureFormat4EnumE(width, height, flags & ~BGFX_RESET_VSYNC, format);
}
#endif
