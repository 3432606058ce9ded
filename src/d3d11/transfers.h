#pragma once

#include "command/recorder.h"
#include "d3d11/view.h"

// The calls that copy, fill and clear: their validation, and their translation into commands.

namespace weft::d3d11 {

struct Subresource {
    Resource& resource;
    UINT index;
};

void copyRegion(command::Recorder& recorder, Subresource target, const std::array<uint32_t, 3>& corner,
                Subresource source, const D3D11_BOX* box);
void copyResource(command::Recorder& recorder, Resource& target, Resource& source);
void copyCounter(command::Recorder& recorder, Resource& target, UINT offset, View& view);
void update(command::Recorder& recorder, Subresource target, const D3D11_BOX* box, raster::ConstPixels source);
void resolve(command::Recorder& recorder, Subresource target, Subresource source, DXGI_FORMAT format);
void generateMips(command::Recorder& recorder, View& view);

/// For a view of any kind of output.
void clear(command::Recorder& recorder, View& view, const float* color, gsl::span<const D3D11_RECT> rects = {});
void clearBits(command::Recorder& recorder, View& view, const UINT* values);
void clearDepthStencil(command::Recorder& recorder, View& view, UINT flags, float depth, UINT8 stencil,
                       gsl::span<const raster::Rect> rects = {});

} // namespace weft::d3d11
