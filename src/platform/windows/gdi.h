#pragma once

#include "platform/windows/window.h"

#include <cstddef>

namespace weft {

/// Packed rows of B8G8R8X8 pixels, the top one first.
struct GdiImage {
    const std::byte* pixels = nullptr;
    Size size;
};

/// Stretches the top left `source` of the image over the top left `target` of the window, and paints the rest of the
/// window with `background`. Any thread may call it: it sends no message.
void drawToWindow(HWND window, const GdiImage& image, Size source, Size target, COLORREF background) noexcept;
/// Stretches the top left `source` of the image over an area of the window, and leaves the rest alone.
void drawToArea(HWND window, const GdiImage& image, Size source, const RECT& area) noexcept;

/// A device context that draws into memory laid out as a GdiImage.
class MemoryDc {
public:
    /// Throws std::bad_alloc.
    explicit MemoryDc(Size size);
    ~MemoryDc();
    MemoryDc(const MemoryDc&) = delete;
    MemoryDc& operator=(const MemoryDc&) = delete;

    [[nodiscard]] HDC handle() const { return context_; }
    /// Finishes GDI's drawing first.
    [[nodiscard]] std::byte* pixels() const;

private:
    HDC context_;
    HBITMAP bitmap_ = nullptr;
    void* pixels_ = nullptr;
};

} // namespace weft
