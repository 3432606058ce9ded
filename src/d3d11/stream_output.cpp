#include "d3d11/stream_output.h"

#include "d3d11/bytecode.h"

#include <algorithm>
#include <bit>

namespace weft::d3d11 {
namespace {

struct Slot {
    UINT bytes = 0;
    UINT entries = 0;
    bool hasOutput = false; ///< Rather than only gaps.
    UINT stream = 0;
};

raster::StreamOutputDesc::Element findOutput(const D3D11_SO_DECLARATION_ENTRY& entry,
                                             const shader::Signature& outputs) {
    const auto output = std::ranges::find_if(outputs, [&](const shader::SignatureElement& element) {
        return element.stream == entry.Stream && hasSemantic(element, entry.SemanticName, entry.SemanticIndex);
    });
    require(output != outputs.end() && output->reg < shader::kIoRegisters, "the stream has no such output");
    require(entry.StartComponent + entry.ComponentCount <= std::popcount(output->mask),
            "the output lacks a component of the entry");
    return {.stream = static_cast<uint8_t>(entry.Stream),
            .slot = entry.OutputSlot,
            .reg = static_cast<uint8_t>(output->reg),
            .firstComponent = static_cast<uint8_t>(std::countr_zero(output->mask) + entry.StartComponent),
            .componentCount = entry.ComponentCount};
}

void requireLevel10Shape(const StreamOutputRequest& request, gsl::span<const Slot> slots) {
    require(request.rasterizedStream == 0, "stream 0 is always rasterized below feature level 11_0");
    require(request.strides.size() <= (request.entries.empty() ? 0 : 1),
            "there is one stride below feature level 11_0");
    require(slots[0].entries == request.entries.size() ||
                std::ranges::all_of(slots, [](const Slot& slot) { return slot.entries <= 1; }),
            "below feature level 11_0, each of several buffers takes one entry");
}

} // namespace

raster::StreamOutputDesc resolve(const StreamOutputRequest& request, const shader::Program& program,
                                 D3D_FEATURE_LEVEL level) {
    require(!request.entries.empty() || program.stage == shader::Stage::Geometry, "there is nothing to output");
    require(request.entries.size() <= size_t{D3D11_SO_STREAM_COUNT} * D3D11_SO_OUTPUT_COMPONENT_COUNT &&
                request.strides.size() <= D3D11_SO_BUFFER_SLOT_COUNT,
            "there are too many entries or strides");
    raster::StreamOutputDesc desc;
    std::array<Slot, D3D11_SO_BUFFER_SLOT_COUNT> slots{};
    std::array<std::array<UINT, shader::kIoRegisters>, shader::kStreams> written{};
    for (const D3D11_SO_DECLARATION_ENTRY& entry : request.entries) {
        require(entry.Stream < shader::kStreams && entry.OutputSlot < slots.size(), "a stream or slot does not exist");
        require(entry.ComponentCount != 0, "an entry has no components");
        Slot& slot = slots[entry.OutputSlot];
        require(slot.entries++ == 0 || slot.stream == entry.Stream, "a buffer takes one stream");
        slot.stream = entry.Stream;
        if (entry.SemanticName) {
            auto& element = desc.elements.emplace_back(findOutput(entry, program.outputSignature));
            element.offset = static_cast<uint16_t>(slot.bytes);
            const UINT mask = ((1U << element.componentCount) - 1) << element.firstComponent;
            UINT& taken = written[element.stream][element.reg];
            require(!(std::exchange(taken, taken | mask) & mask), "a component is output twice");
            slot.hasOutput = true;
        } else {
            require(entry.SemanticIndex == 0 && entry.StartComponent == 0, "a gap has only a size");
        }
        slot.bytes += 4U * entry.ComponentCount;
    }

    for (size_t i = 0; i < slots.size(); ++i) {
        if (slots[i].entries == 0) continue;
        require(slots[i].hasOutput, "a buffer has only gaps");
        require(request.strides.empty() || i < request.strides.size(), "a buffer has no stride");
        const UINT stride = desc.strides[i] = request.strides.empty() ? slots[i].bytes : request.strides[i];
        require(stride % 4 == 0 && stride >= slots[i].bytes && stride <= D3D11_SO_BUFFER_MAX_STRIDE_IN_BYTES,
                "a stride is a multiple of 4, from the entries' size to 2048");
    }

    if (level < D3D_FEATURE_LEVEL_11_0) requireLevel10Shape(request, slots);
    desc.rasterizedStream = request.rasterizedStream;
    if (request.rasterizedStream == D3D11_SO_NO_RASTERIZED_STREAM) desc.rasterizedStream.reset();
    require(desc.rasterizedStream.value_or(0) < shader::kStreams, "the rasterized stream does not exist");
    return desc;
}

} // namespace weft::d3d11
