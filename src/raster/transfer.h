#pragma once

#include "raster/schedule.h"

namespace weft::raster {

// The operations on resources that are not draws. Their arguments are as for command::Recorder.

/// A view's data, for the open pass to sample.
const std::byte* texelsOf(Schedule& schedule, const View& view, Phase phase);
/// Tells that the program has written a resource's memory itself.
void noteMappedWrite(Schedule& schedule, Resource& resource);

void clearColor(Schedule& schedule, const View& view, const std::array<float, 4>& color, gsl::span<const Rect> rects);
void clearBits(Schedule& schedule, const View& view, const std::array<uint32_t, 4>& values);
void clearDepthStencil(Schedule& schedule, const View& view, std::optional<float> depth, std::optional<uint8_t> stencil,
                       gsl::span<const Rect> rects);

void update(Schedule& schedule, Resource& target, uint32_t subresource, const Box& box, ConstPixels source);
void download(Schedule& schedule, Resource& source, uint32_t subresource, Pixels target);
void copy(Schedule& schedule, Resource& target, uint32_t targetSubresource, const std::array<uint32_t, 3>& corner,
          Resource& source, uint32_t sourceSubresource, const Box& box);

} // namespace weft::raster
