#include "inspect/inspector.h"

#include "format/texel.h"
#include "inspect/draw_dump.h"
#include "inspect/files.h"
#include "inspect/overlay.h"
#include "platform/log.h"

#include <windows.h>

#include <algorithm>

namespace weft::inspect {
namespace {

constexpr UINT kCaptureFailed = 74; // EX_IOERR of sysexits.h.

std::atomic<uint64_t> framesPresented = 0;

std::string nameOf(uint64_t frame) { return "frame-" + padded(frame, 6); }

} // namespace

std::unique_ptr<Inspector> Inspector::make(const Settings& settings, command::Queue& queue,
                                           command::Recorder& recorder) {
    if (settings.captureFolder.empty()) {
        if (settings.captureDraws != 0 || !settings.captureFrames.empty())
            logOnce("capture_frames and capture_draws are ignored: `capture` names no folder");
        if (!settings.overlay && settings.exitAfter == 0) return nullptr;
    }
    return std::make_unique<Inspector>(settings, queue, recorder);
}

Inspector::Inspector(Settings settings, command::Queue& queue, command::Recorder& recorder)
    : settings_(std::move(settings)), queue_(queue), recorder_(recorder),
      overlay_(settings_.overlay ? std::make_unique<Overlay>() : nullptr) {
    prepare(framesPresented + 1);
}

Inspector::~Inspector() = default;

void Inspector::present(raster::View& backBuffer) {
    const uint64_t frame = ++framesPresented;
    prepare(frame + 1);
    bool lost = false;
    try {
        if (captures(frame)) capture(frame, backBuffer);
    } catch (const std::bad_alloc&) {
        logOnce("there is no memory to capture a frame");
        lost = true;
    }
    if (frame != settings_.exitAfter) return;
    recorder_.endFrame();
    queue_.wait(recorder_.flush());
    ExitProcess(lost || hasFailedToWrite() || queue_.failed() ? kCaptureFailed : 0);
}

void Inspector::decorate(raster::Resource& image) {
    if (overlay_) overlay_->draw(queue_, recorder_, image);
}

bool Inspector::captures(uint64_t frame) const {
    if (settings_.captureFolder.empty()) return false;
    if (!settings_.captureFrames.empty()) {
        return std::ranges::any_of(settings_.captureFrames, [&](const FrameRange& range) {
            return frame >= range.first && frame <= range.last;
        });
    }
    if (settings_.exitAfter == 0 && settings_.captureDraws == 0) return true;
    return frame == settings_.exitAfter || frame == settings_.captureDraws;
}

void Inspector::prepare(uint64_t frame) {
    if (settings_.captureFolder.empty() || settings_.captureDraws == 0) return;
    const bool dumps = frame == settings_.captureDraws;
    recorder_.observeDraws(dumps ? makeDrawDump(settings_.captureFolder, nameOf(frame)).get() : nullptr);
}

/// It waits for the frame, so that none is lost however the process ends.
void Inspector::capture(uint64_t frame, raster::View& backBuffer) {
    using raster::Format;
    const raster::ResourceDesc& desc = backBuffer.resource().desc();
    const format::Numeric numeric = numericOf(format::info(backBuffer.desc().format));
    const bool linear = numeric == format::Numeric::Float || numeric == format::Numeric::Srgb;
    const Format format = linear ? Format::R8G8B8A8_UNORM_SRGB : Format::R8G8B8A8_UNORM;
    const auto copy = makeRef<raster::Resource>(
        raster::ResourceDesc{.format = format, .width = desc.width, .height = desc.height, .mappable = true});
    recorder_.blit(*makeRef<raster::View>(*copy, raster::ViewDesc{.format = format}), backBuffer);
    const auto* texel =
        reinterpret_cast<const uint8_t*>(recorder_.map(*copy, 0, command::MapMode::Read, true).value().data);

    Picture picture{desc.width, desc.height, std::vector<uint8_t>(size_t{3} * desc.width * desc.height)};
    for (auto byte = picture.bytes.begin(); byte != picture.bytes.end(); texel += 4) byte = std::copy_n(texel, 3, byte);
    writePng(settings_.captureFolder, nameOf(frame) + ".png", picture);
}

} // namespace weft::inspect
