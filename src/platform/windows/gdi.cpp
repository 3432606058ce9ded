#include "platform/windows/gdi.h"

#include <new>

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

MemoryDc::MemoryDc(Size size) : context_(CreateCompatibleDC(nullptr)) {
    const BITMAPINFO info = describeBitmap(size);
    if (context_) bitmap_ = CreateDIBSection(context_, &info, DIB_RGB_COLORS, &pixels_, nullptr, 0);
    if (!bitmap_) {
        DeleteDC(context_);
        throw std::bad_alloc();
    }
    SelectObject(context_, bitmap_);
}

MemoryDc::~MemoryDc() {
    DeleteDC(context_);
    DeleteObject(bitmap_);
}

std::byte* MemoryDc::pixels() const {
    GdiFlush();
    return static_cast<std::byte*>(pixels_);
}

} // namespace weft
