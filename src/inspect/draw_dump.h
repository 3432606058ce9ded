#pragma once

#include "command/recorder.h"

namespace weft::inspect {

/// Writes the render targets after each draw, as PREFIX-draw-00001-color0.png, PREFIX-draw-00001-depth.png and so on.
Ref<command::DrawObserver> makeDrawDump(std::string folder, std::string prefix);

} // namespace weft::inspect
