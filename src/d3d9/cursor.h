#pragma once

#include "d3d9/surface.h"
#include "platform/windows/window.h"

#include <memory>

namespace weft::d3d9 {

/// The device's cursor, which is a cursor of Windows.
class Cursor {
public:
    void setImage(Surface& surface, POINT hotSpot, Size display);
    /// Returns whether it was shown.
    bool show(bool shown);
    void move(POINT position) const;

private:
    std::unique_ptr<std::remove_pointer_t<HCURSOR>, decltype(&DestroyIcon)> handle_{nullptr, DestroyIcon};
    bool shown_ = false;
};

} // namespace weft::d3d9
