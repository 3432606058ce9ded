#include "d3d9/draw_checks.h"

namespace weft::d3d9 {
namespace {

using std::to_string;

void say(Severity severity, const std::string& rule, Site site, const Tracked* object = nullptr) {
    site.subjects = {object ? &object->label() : nullptr};
    announce({severity}, rule, site);
}

void checkStreams(const State& state, const CheckedDraw& draw, const Site& site) {
    for (const D3DVERTEXELEMENT9& element : state.declaration()->elements()) {
        if (draw.fromMemory && element.Stream == 0) continue;
        const VertexBuffer* buffer = state.stream(element.Stream);
        const Stream& stream = state.values.streams[element.Stream];
        const auto name = [&] { return "stream " + to_string(element.Stream); };
        const uint32_t end = element.Offset + format::info(storedFormat(element)).bytes;
        const uint64_t last = uint64_t{draw.first} + draw.count - 1;
        if (!buffer)
            say(Severity::Warning, "the declaration reads " + name() + ", which has no buffer", site);
        else if (stream.stride != 0 && stream.stride < end)
            say(Severity::Warning, "the stride of " + name() + " is less than the size of its elements", site, buffer);
        else if (!draw.indexed && !(stream.frequency & D3DSTREAMSOURCE_INSTANCEDATA) &&
                 stream.offset + last * stream.stride + end > buffer->desc().size)
            say(Severity::Error, "the draw reads past the end of " + name(), site, buffer);
        else if (buffer->isLocked())
            say(Severity::Error, "the buffer of " + name() + " is still locked", site, buffer);
    }
}

void checkIndices(const State& state, const CheckedDraw& draw, const Site& site) {
    const IndexBuffer* buffer = state.indices();
    if (!buffer)
        say(Severity::Error, "no index buffer is set", site);
    else if ((uint64_t{draw.first} + draw.count) * indexSizeOf(buffer->desc().format) > buffer->desc().size)
        say(Severity::Error, "the draw reads past the end of the index buffer", site, buffer);
    else if (buffer->isLocked())
        say(Severity::Error, "the index buffer is still locked", site, buffer);
}

void checkShaderInputs(const State& state, const Site& site) {
    const Declaration& declaration = *state.declaration();
    if (!state.vertexShader() || declaration.isPretransformed()) return;
    for (const legacy::Declaration& input : state.vertexShader()->parsed().inputs)
        if (!std::ranges::contains(declaration.shape(), input.semantic, &legacy::VertexInput::semantic))
            say(Severity::Warning,
                "the vertex shader reads v" + to_string(input.target.index) +
                    ", which the declaration does not provide",
                site);
}

/// A bit for each sampler that the pixel stage may read.
uint32_t samplersRead(const State& state) {
    if (state.pixelShader()) return state.pixelShader()->parsed().samplers;
    uint32_t stages = 0;
    while (stages < legacy::kTextureStages && state.values.stages[stages][D3DTSS_COLOROP] != D3DTOP_DISABLE) ++stages;
    return (1U << stages) - 1;
}

void checkTextures(const State& state, const Site& site) {
    forEachBit(samplersRead(state), [&](uint32_t slot) {
        const Image* texture = state.texture(slot);
        if (!texture) return;
        const auto name = [&] { return "the texture of sampler " + to_string(slot); };
        if (texture->hasLocks()) say(Severity::Error, name() + " is still locked", site, texture);
        if (texture->pool() == D3DPOOL_SCRATCH) say(Severity::Error, name() + " is in the scratch pool", site, texture);
        const auto isDrawnTo = [&](const SurfaceRef& target) { return target && &target->image() == texture; };
        // With several levels, the draw may well read one and write another.
        if (texture->desc().levels == 1 && std::ranges::any_of(state.targets, isDrawnTo))
            say(Severity::Hazard, name() + " is also a render target, so the draw reads a copy", site, texture);
    });
}

void checkDepth(const State& state, const Site& site) {
    const Surface* depth = state.depthStencil.get();
    if (!depth || !(state.values.render[D3DRS_ZENABLE] || state.values.render[D3DRS_STENCILENABLE])) return;
    const Surface& target = *state.targets[0].get();
    if (target.image().format().stored == format::Format::UNKNOWN) return;
    if (depth->bounds().right < target.bounds().right || depth->bounds().bottom < target.bounds().bottom)
        say(Severity::Error, "the depth buffer is smaller than the render target", site, &depth->image());
    if (depth->image().samples() != target.image().samples())
        say(Severity::Error, "the depth buffer's sample count is not the render target's", site, &depth->image());
}

} // namespace

void checkDraw(const State& state, const CheckedDraw& draw, const Site& site) {
    if (!state.declaration() || draw.count == 0) return;
    if (!draw.inScene) say(Severity::Error, "the draw is outside BeginScene and EndScene", site);
    checkStreams(state, draw, site);
    if (draw.indexed && !draw.fromMemory) checkIndices(state, draw, site);
    checkShaderInputs(state, site);
    checkTextures(state, site);
    checkDepth(state, site);
}

} // namespace weft::d3d9
