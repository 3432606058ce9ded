#pragma once

#include "support/rig.h"

namespace weft::test {

/// A shader to bind as the geometry shader, with stream output.
Ref<raster::Shader> streamingShader(std::string_view listing, raster::StreamOutputDesc desc);
/// Streams all of o0 to the first buffer, and rasterizes nothing.
raster::StreamOutputDesc firstRegisterOnly();

/// Binds a new buffer of zeros to a stream output slot.
Ref<raster::Resource> bindStreamBuffer(Rig& rig, size_t bytes, uint32_t slot = 0);

template <class T>
std::vector<T> readBuffer(Rig& rig, raster::Resource& buffer) {
    const std::vector<std::byte> bytes = rig.readBytes(buffer);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
}

/// Draws, and returns the counts of that work.
raster::Statistics countedDraw(Rig& rig, const raster::DrawCall& call);

/// Each instruction set that can run here, with one thread and with several.
std::vector<Settings> everySetting();

} // namespace weft::test
