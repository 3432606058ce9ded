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

/// A device context that draws into the caller's memory, which must outlive it.
class MemoryDc {
public:
    /// `format` is a D3DFORMAT. Refuses the call if GDI cannot draw in it.
    MemoryDc(std::byte* pixels, Size size, uint32_t rowPitch, uint32_t format);
    /// Finishes GDI's drawing first.
    ~MemoryDc();
    MemoryDc(const MemoryDc&) = delete;
    MemoryDc& operator=(const MemoryDc&) = delete;

    [[nodiscard]] HDC handle() const { return handles_.context; }

private:
    struct Handles {
        HDC context = nullptr;
        HANDLE bitmap = nullptr;
    } handles_;
};

} // namespace weft
