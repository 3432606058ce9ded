#pragma once

#include "raster/compute.h"

#include <map>

namespace weft::test {

using Words = std::vector<uint32_t>;

/// Binds memory to a compute shader and runs it on this thread, with no renderer.
class ComputeRun {
public:
    std::map<uint32_t, Words> constants;
    std::map<uint32_t, Ref<raster::View>> resources;
    std::map<uint32_t, Ref<raster::View>> uavs;
    std::map<uint32_t, raster::SamplerDesc> samplers;
    jit::Watchdog* watchdog = nullptr;

    void dispatch(shader::Program program, jit::Isa isa, const std::array<uint32_t, 3>& groups = {1, 1, 1});
    /// `source` is in assembly.
    void dispatch(std::string_view source, jit::Isa isa, const std::array<uint32_t, 3>& groups = {1, 1, 1});
};

/// A view of a whole new buffer. It is raw by default, structured with an element size, or typed with a format too.
Ref<raster::View> bufferOf(const Words& words, uint32_t elementSize = 4,
                           raster::Format format = raster::Format::UNKNOWN);
/// A view of a whole new texture. `words` holds the packed rows of its subresources, in order.
Ref<raster::View> textureOf(const raster::ResourceDesc& desc, const Words& words);
/// What a view's resource holds, laid out as for the two above.
Words wordsIn(const raster::View& view);

} // namespace weft::test
