#pragma once

#include "command/recorder.h"

#include <chrono>
#include <deque>

namespace weft::inspect {

/// A panel with a graph of the latest frame times, and what the latest frame took.
class Overlay {
public:
    /// Notes the time of a frame, and records the panel's copy into the corner of an image of B8G8R8X8 pixels.
    void draw(const command::Queue& queue, command::Recorder& recorder, raster::Resource& image);

private:
    std::optional<std::chrono::steady_clock::time_point> previous_;
    std::deque<float> milliseconds_;
};

} // namespace weft::inspect
