#include "d3d9/cursor.h"

namespace weft::d3d9 {

void Cursor::setImage(Surface& surface, POINT hotSpot, Size display) {
    Image& image = surface.image();
    const Box box = surface.bounds();
    ensure(image.desc().format == D3DFMT_A8R8G8B8, "a cursor's format must be A8R8G8B8");
    ensure(std::has_single_bit(box.right) && std::has_single_bit(box.bottom) && box.right <= display.width &&
               box.bottom <= display.height,
           "a cursor's sides must be powers of two that fit the display");
    // Set bits keep the screen as it is, which matters for an image with no alpha at all.
    const std::vector<WORD> mask(size_t{(box.right + 15) / 16} * box.bottom, 0xffff);
    const auto width = static_cast<int>(box.right);
    const auto height = static_cast<int>(box.bottom);
    const raster::Pixels pixels = image.lock(surface.index(), std::nullopt, D3DLOCK_READONLY);
    ICONINFO info{FALSE, static_cast<DWORD>(hotSpot.x), static_cast<DWORD>(hotSpot.y),
                  CreateBitmap(width, height, 1, 1, mask.data()), CreateBitmap(width, height, 1, 32, pixels.data)};
    image.unlock(surface.index());
    HCURSOR made = CreateIconIndirect(&info);
    DeleteObject(info.hbmMask);
    DeleteObject(info.hbmColor);
    require(made != nullptr, "Windows gave no cursor", E_OUTOFMEMORY);
    if (shown_) SetCursor(made);
    handle_.reset(made);
}

bool Cursor::show(bool shown) {
    if (!handle_) return false;
    SetCursor(shown ? handle_.get() : nullptr);
    return std::exchange(shown_, shown);
}

void Cursor::move(POINT position) const {
    POINT current{};
    if (handle_ && (!GetCursorPos(&current) || current.x != position.x || current.y != position.y))
        SetCursorPos(position.x, position.y);
}

} // namespace weft::d3d9
