#include "platform/windows/gdi.h"

#include "platform/windows/refusal.h"

#include <bit>

namespace weft {
namespace {

BITMAPINFO describeBitmap(Size size) {
    BITMAPINFO info{};
    info.bmiHeader.biSize = sizeof(info.bmiHeader);
    info.bmiHeader.biWidth = static_cast<LONG>(size.width);
    info.bmiHeader.biHeight = -static_cast<LONG>(size.height);
    info.bmiHeader.biPlanes = 1;
    info.bmiHeader.biBitCount = 32;
    info.bmiHeader.biCompression = BI_RGB;
    return info;
}

void fill(HDC context, const RECT& area, COLORREF color) {
    if (IsRectEmpty(&area)) return;
    SetDCBrushColor(context, color);
    FillRect(context, &area, static_cast<HBRUSH>(GetStockObject(DC_BRUSH)));
}

/// A cached context is ours alone, where a CS_OWNDC window's own might be in use by the program.
HDC borrowContext(HWND window) { return GetDCEx(window, nullptr, DCX_CACHE | DCX_CLIPSIBLINGS | DCX_CLIPCHILDREN); }

void stretch(HDC context, const GdiImage& image, Size source, const RECT& area) {
    // Rows below the source are left out of the bitmap, since GDI counts source rows from the bottom.
    const BITMAPINFO info = describeBitmap({image.size.width, source.height});
    SetStretchBltMode(context, COLORONCOLOR);
    StretchDIBits(context, area.left, area.top, area.right - area.left, area.bottom - area.top, 0, 0,
                  static_cast<int>(source.width), static_cast<int>(source.height), image.pixels, &info, DIB_RGB_COLORS,
                  SRCCOPY);
}

/// For gdi32's D3DKMT functions, which MinGW does not declare. Each takes one structure.
bool callGdi(const char* name, void* arguments) {
    const auto function = GetProcAddress(GetModuleHandleW(L"gdi32.dll"), name);
    return function && std::bit_cast<LONG(WINAPI*)(void*)>(function)(arguments) >= 0;
}

} // namespace

void drawToArea(HWND window, const GdiImage& image, Size source, const RECT& area) noexcept {
    HDC context = borrowContext(window);
    if (!context) return;
    stretch(context, image, source, area);
    ReleaseDC(window, context);
}

void drawToWindow(HWND window, const GdiImage& image, Size source, Size target, COLORREF background) noexcept {
    HDC context = borrowContext(window);
    if (!context) return;
    const auto right = static_cast<LONG>(target.width);
    const auto bottom = static_cast<LONG>(target.height);
    stretch(context, image, source, {0, 0, right, bottom});
    RECT client{};
    GetClientRect(window, &client);
    fill(context, {right, 0, client.right, bottom}, background);
    fill(context, {0, bottom, client.right, client.bottom}, background);
    ReleaseDC(window, context);
}

MemoryDc::MemoryDc(std::byte* pixels, Size size, uint32_t rowPitch, uint32_t format) {
    struct {
        void* pixels;
        uint32_t format;
        Size size;
        uint32_t rowPitch;
        HDC compatible;
        PALETTEENTRY* colors;
        Handles made;
    } request{pixels, format, size, rowPitch, CreateCompatibleDC(nullptr), nullptr, {}};
    const bool created = callGdi("D3DKMTCreateDCFromMemory", &request);
    DeleteDC(request.compatible);
    require(created, "GDI gave no device context", E_FAIL);
    handles_ = request.made;
}

MemoryDc::~MemoryDc() {
    GdiFlush();
    callGdi("D3DKMTDestroyDCFromMemory", &handles_);
}

} // namespace weft
