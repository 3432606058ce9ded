#include "inspect/draw_dump.h"

#include "format/texel.h"
#include "inspect/files.h"
#include "raster/resample.h"

#include <gsl/util>

#include <algorithm>
#include <cmath>

namespace weft::inspect {
namespace {

using raster::Format;

/// A view's first layer, with its samples averaged, in a format of four channels.
template <class Channel, class Shade>
Picture paint(raster::Schedule& schedule, const raster::View& view, Format format, Shade shade) {
    const raster::Level& level = view.resource().layout().level(view.desc().firstLevel);
    const auto copy = makeRef<raster::Resource>(
        raster::ResourceDesc{.format = format, .width = level.width, .height = level.height, .mappable = true});
    const raster::View target(*copy, {.format = format});
    const auto finish = gsl::finally([&] { schedule.waitForUsers(*copy); });
    raster::blit(schedule, target, view);
    const gsl::span texels(reinterpret_cast<const std::array<Channel, 4>*>(schedule.read(*copy)),
                           size_t{level.width} * level.height);
    Picture picture{level.width, level.height, std::vector<uint8_t>(3 * texels.size())};
    shade(texels, picture.bytes.data());
    return picture;
}

Picture paintColor(raster::Schedule& schedule, const raster::View& view) {
    const format::FormatInfo& format = format::info(view.desc().format);
    // Integers show their low bytes.
    const auto lowBytes = [](auto texels, uint8_t* bytes) {
        for (const auto& texel : texels) bytes = std::copy_n(texel.begin(), 3, bytes);
    };
    if (isInteger(format)) return paint<uint32_t>(schedule, view, Format::R32G32B32A32_UINT, lowBytes);
    const format::Numeric numeric = numericOf(format);
    const bool linear = numeric == format::Numeric::Srgb || numeric == format::Numeric::Float;
    return paint<uint8_t>(schedule, view, linear ? Format::R8G8B8A8_UNORM_SRGB : Format::R8G8B8A8_UNORM, lowBytes);
}

/// Depths crowd together, so those between 0 and 1 are spread over the greys between black and white.
Picture paintDepth(raster::Schedule& schedule, const raster::View& view) {
    return paint<float>(schedule, view, Format::R32G32B32A32_FLOAT, [](auto texels, uint8_t* bytes) {
        const auto isBetween = [](float depth) { return depth > 0 && depth < 1; };
        float least = 1;
        float most = 0;
        for (const auto& texel : texels) {
            if (!isBetween(texel[0])) continue;
            least = std::min(least, texel[0]);
            most = std::max(most, texel[0]);
        }
        for (const auto& texel : texels) {
            const float depth = texel[0];
            float grey = depth > 0 ? 255 : 0;
            if (isBetween(depth)) grey = most > least ? 32 + 192 * ((depth - least) / (most - least)) : 128;
            bytes = std::fill_n(bytes, 3, static_cast<uint8_t>(grey));
        }
    });
}

class DrawDump final : public command::DrawObserver {
public:
    DrawDump(std::string folder, std::string prefix) : folder_(std::move(folder)), prefix_(std::move(prefix)) {}

    void afterDraw(raster::Schedule& schedule, const raster::Targets& targets) override {
        const std::string stem = prefix_ + "-draw-" + padded(++draws_, 5);
        for (size_t slot = 0; slot < targets.colors.size(); ++slot) {
            const raster::View* view = targets.colors[slot];
            if (view && !view->resource().layout().isBuffer())
                writePng(folder_, stem + "-color" + std::to_string(slot) + ".png", paintColor(schedule, *view));
        }
        if (targets.depthStencil) writePng(folder_, stem + "-depth.png", paintDepth(schedule, *targets.depthStencil));
    }

private:
    std::string folder_;
    std::string prefix_;
    uint64_t draws_ = 0;
};

} // namespace

Ref<command::DrawObserver> makeDrawDump(std::string folder, std::string prefix) {
    return new DrawDump(std::move(folder), std::move(prefix));
}

} // namespace weft::inspect
