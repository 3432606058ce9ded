#pragma once

#include "command/recorder.h"

#include <memory>

namespace weft::inspect {

class Overlay;

/// What the settings ask to be done with a device's frames: capture, the overlay and ending the process.
/// Frames are numbered across all devices, since games create theirs anew.
class Inspector {
public:
    /// Null if the settings ask for nothing.
    static std::unique_ptr<Inspector> make(const Settings& settings, command::Queue& queue,
                                           command::Recorder& recorder);
    Inspector(Settings settings, command::Queue& queue, command::Recorder& recorder);
    ~Inspector();

    /// For each Present, with what it shows. This may end the process.
    void present(raster::View& backBuffer);
    /// `image` is on its way to the window, and the program does not draw to it.
    void decorate(raster::Resource& image);

private:
    [[nodiscard]] bool captures(uint64_t frame) const;
    void capture(uint64_t frame, raster::View& backBuffer);
    void prepare(uint64_t frame);

    Settings settings_;
    command::Queue& queue_;
    command::Recorder& recorder_;
    std::unique_ptr<Overlay> overlay_;
};

} // namespace weft::inspect
