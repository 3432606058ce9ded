#include "d3d9/pipeline.h"

namespace weft::d3d9 {
namespace {

using legacy::VertexKey;
using shader::Stage;

constexpr uint32_t kFrequencyMask = D3DSTREAMSOURCE_INDEXEDDATA - 1;
constexpr uint32_t kAllSamplers = (1U << kSamplers) - 1;

format::Format indexFormatOf(D3DFORMAT format) {
    return format == D3DFMT_INDEX32 ? format::Format::R32_UINT : format::Format::R16_UINT;
}

Stage stageOf(uint32_t slot) { return slot < legacy::kPixelSamplers ? Stage::Pixel : Stage::Vertex; }

} // namespace

uint32_t vertexCount(D3DPRIMITIVETYPE type, UINT primitives) {
    ensure(type >= D3DPT_POINTLIST && type <= D3DPT_TRIANGLEFAN, "the type of primitive is unknown");
    ensure(primitives <= kMaxPrimitives, "there are too many primitives");
    constexpr std::array<uint32_t, 7> kEach{0, 1, 2, 1, 3, 1, 1};
    constexpr std::array<uint32_t, 7> kFirst{0, 0, 0, 1, 0, 2, 2};
    return primitives == 0 ? 0 : primitives * kEach[type] + kFirst[type];
}

Pipeline::Pipeline(Backend& backend, State& state)
    : backend_(backend), recorder_(backend.recorder), state_(state), constants_(recorder_, state), objects_(state),
      vertexRing_(recorder_), indexRing_(recorder_) {}

void Pipeline::draw(D3DPRIMITIVETYPE type, uint32_t first, uint32_t count) {
    prepare(type, false);
    submit({.count = count, .first = first});
}

void Pipeline::drawIndexed(D3DPRIMITIVETYPE type, int32_t baseVertex, uint32_t first, uint32_t count) {
    prepare(type, false);
    IndexBuffer* indices = state_.indices();
    if (!indices) return;
    const std::byte* data = nullptr;
    const uint32_t size = indexSizeOf(indices->desc().format);
    if (points_ != VertexKey::Plain) {
        ensure((uint64_t{first} + count) * size <= indices->desc().size, "the indices are outside their buffer");
        data = indices->contents() + size_t{first} * size;
    }
    submit({.count = count, .first = first, .baseVertex = baseVertex, .indexed = true}, data, size);
}

void Pipeline::drawFromMemory(D3DPRIMITIVETYPE type, uint32_t count, const void* vertices, uint32_t stride) {
    prepare(type, true);
    if (count == 0) return;
    const uint32_t first = vertexRing_.append(vertices, count, stride);
    recorder_.setVertexBuffer(0, {vertexRing_.buffer(), stride, 0});
    submit({.count = count, .first = first});
}

void Pipeline::drawIndexedFromMemory(D3DPRIMITIVETYPE type, uint32_t count, const IndexedMemory& memory) {
    prepare(type, true);
    if (count == 0 || memory.vertexCount == 0) return;
    const uint32_t size = indexSizeOf(memory.indexFormat);
    const uint32_t firstVertex =
        vertexRing_.append(static_cast<const std::byte*>(memory.vertices) + size_t{memory.firstVertex} * memory.stride,
                           memory.vertexCount, memory.stride);
    const uint32_t first = indexRing_.append(memory.indices, count, size);
    recorder_.setVertexBuffer(0, {vertexRing_.buffer(), memory.stride, 0});
    recorder_.setIndexBuffer({indexRing_.buffer(), indexFormatOf(memory.indexFormat), 0, false});
    submit({.count = count,
            .first = first,
            .baseVertex = static_cast<int32_t>(firstVertex - memory.firstVertex),
            .indexed = true},
           static_cast<const std::byte*>(memory.indices), size);
}

void Pipeline::submit(raster::DrawCall call, const std::byte* indices, uint32_t indexSize) {
    if (call.count == 0) return;
    if (points_ == VertexKey::Plain) {
        if (call.indexed && instancedStreams_)
            call.instanceCount = std::max(state_.values.streams[0].frequency & kFrequencyMask, 1U);
        return recorder_.draw(call);
    }
    if (!call.indexed) return recorder_.draw({.count = 4, .instanceCount = call.count, .firstInstance = call.first});
    for (size_t i = 0; i < call.count; ++i) {
        uint32_t index = 0;
        std::memcpy(&index, indices + i * indexSize, indexSize);
        recorder_.draw({.count = 4, .firstInstance = index + static_cast<uint32_t>(call.baseVertex)});
    }
}

void Pipeline::chooseVertexShader() {
    const bool pretransformed = state_.declaration()->isPretransformed();
    if (std::exchange(pretransformed_, pretransformed) != pretransformed)
        backend_.dirty |= kDirtyViewport | kDirtyRasterizer;
    vertexShader_ = pretransformed ? nullptr : state_.vertexShader();
    if (!vertexShader_ || state_.softwareProcessing || !vertexShader_->parsed().needsSoftwareProcessing) return;
    // Windows fails one draw, and then falls back to fixed function.
    ensure(std::exchange(std::exchange(vertexShader_, nullptr)->refused, true),
           "the shader needs software vertex processing");
}

void Pipeline::prepare(D3DPRIMITIVETYPE type, bool fromMemory) {
    uint64_t& dirty = backend_.dirty;
    ensure(state_.declaration(), "no vertex declaration is set");
    if (dirty & kDirtyVertexProgram) chooseVertexShader();
    if (type >= D3DPT_TRIANGLELIST && state_.values.render[D3DRS_FILLMODE] == D3DFILL_POINT) type = D3DPT_POINTLIST;
    const VertexKey::Points points = type == D3DPT_POINTLIST ? pointStyle(state_, vertexShader_) : VertexKey::Plain;
    if (std::exchange(points_, points) != points)
        dirty |= kDirtyVertexProgram | kDirtyPixelProgram | kDirtyLayout | kDirtyRasterizer;
    if (std::exchange(fromMemory_, fromMemory) != fromMemory) dirty |= kDirtyStreams | kDirtyIndices;

    if (!backend_.unlockedBuffers.empty()) Buffer::publishUnlocked(backend_);
    if (backend_.lockedShadowBuffers != 0) publishLockedBuffers();
    if (dirty & ~kDirtyConstants) applyChanges();
    if (feedback_ != 0) bindSnapshots();
    uploadConstants();
    recorder_.setTopology(points == VertexKey::Plain ? static_cast<raster::Topology>(type)
                                                     : raster::Topology::TriangleStrip);
}

void Pipeline::publishLockedBuffers() {
    if (state_.indices()) state_.indices()->publish();
    forEachBit(state_.declaration()->streams(), [&](uint32_t stream) {
        if (state_.stream(stream)) state_.stream(stream)->publish();
    });
}

// The bits are cleared only at the end, so that what runs out of memory is tried again by the next draw.
void Pipeline::applyChanges() {
    uint64_t& dirty = backend_.dirty;
    forEachBit(static_cast<uint32_t>(dirty / kDirtySampler) & kAllSamplers, [&](uint32_t slot) {
        recorder_.setSampler(stageOf(slot), slot % legacy::kPixelSamplers, objects_.sampler(slot));
    });
    forEachBit(static_cast<uint32_t>(dirty) & kAllSamplers, [&](uint32_t slot) { bindTexture(slot); });
    if (dirty & kDirtyVertexProgram) {
        const legacy::Wraps wraps = points_ == VertexKey::Plain ? wrapsOf(state_) : legacy::Wraps{};
        if (std::exchange(wraps_, wraps) != wraps) dirty |= kDirtyPixelProgram;
    }
    if (dirty & kDirtyPixelProgram) bindPixelProgram();
    if (targetTextures_ | feedback_ | sampledTargets_) findFeedback();
    if (dirty & kDirtyTargets) bindTargets();
    if (dirty & kDirtyVertexProgram) bindVertexProgram();
    if (dirty & kDirtyLayout) bindLayout();
    if (dirty & kDirtyStreams) bindStreams();
    if ((dirty & kDirtyIndices) && state_.indices() && !fromMemory_)
        recorder_.setIndexBuffer({&state_.indices()->use(), indexFormatOf(state_.indices()->desc().format), 0, false});
    if (dirty & kDirtyBlend) recorder_.setBlend(objects_.blend());
    if (dirty & kDirtyDepthStencil) recorder_.setDepthStencil(objects_.depthStencil());
    if (dirty & kDirtyRasterizer)
        recorder_.setRasterizer(objects_.rasterizer(pretransformed_, points_ != VertexKey::Plain));
    if (dirty & kDirtyViewport) bindViewport();
    dirty &= kDirtyConstants;
}

void Pipeline::uploadConstants() {
    staleConstants_ |= backend_.dirty & kDirtyConstants;
    backend_.dirty &= ~kDirtyConstants;
    const uint64_t needed = staleConstants_ & (vertexConstants_ | pixelConstants_ | kDirtyCamera);
    if (needed == 0) return;
    const PixelShader* pixelShader = state_.pixelShader();
    constants_.upload(needed, vertexShader_ ? &vertexShader_->parsed() : nullptr,
                      pixelShader ? &pixelShader->parsed() : nullptr);
    staleConstants_ &= ~needed;
}

// Direct3D 9 lets a draw sample its own targets, and the renderer keeps those in its tiles.
void Pipeline::findFeedback() {
    const auto& render = state_.values.render;
    const raster::StageState& stage = recorder_.state().stage(Stage::Pixel);
    const auto writes = [&](uint32_t target) {
        return target == kRenderTargets
                   ? render[D3DRS_ZENABLE] && render[D3DRS_ZWRITEENABLE]
                   : (stage.shader->program().outputs[target].mask & writeMask(state_, target)) != 0;
    };
    uint32_t feedback = 0;
    uint32_t sampledTargets = 0;
    for (const uint32_t slot : stage.shader->usage().resources) {
        for (uint32_t i = 0; (targetTextures_ >> slot & 1) && i <= kRenderTargets; ++i) {
            const SurfaceRef& target = i == kRenderTargets ? state_.depthStencil : state_.targets[i];
            if (!target || &target->image() != state_.texture(slot)) continue;
            const raster::ViewDesc& view = stage.views[slot]->desc();
            if (target->index() % target->image().desc().levels - view.firstLevel >= view.levelCount) continue;
            if (writes(i))
                feedback |= 1U << slot;
            else
                sampledTargets |= 1U << i;
        }
    }
    forEachBit(feedback_ & ~feedback, [&](uint32_t slot) { bindTexture(slot); });
    feedback_ = feedback;
    if (std::exchange(sampledTargets_, sampledTargets) != sampledTargets) backend_.dirty |= kDirtyTargets;
}

void Pipeline::bindSnapshots() {
    forEachBit(feedback_, [&](uint32_t slot) {
        const raster::ViewDesc desc = recorder_.state().stage(Stage::Pixel).views[slot]->desc();
        recorder_.setView(Stage::Pixel, slot, &state_.texture(slot)->snapshot(desc));
    });
}

void Pipeline::bindTargets() {
    const auto& render = state_.values.render;
    const Surface& first = *state_.targets[0].get();
    raster::Targets targets;
    std::optional<uint32_t> samples;
    for (uint32_t i = 0; i < kRenderTargets; ++i) {
        const Surface* surface = state_.targets[i].get();
        if (!surface || surface->image().format().stored == format::Format::UNKNOWN || (sampledTargets_ >> i & 1))
            continue;
        if (!samples) samples = surface->image().samples();
        if (surface->image().samples() == samples)
            targets.colors[i] = &surface->image().targetView(surface->index(), render[D3DRS_SRGBWRITEENABLE]);
    }
    if (const Surface* depth = state_.depthStencil.get()) {
        // One that is too small would limit drawing. Any other stays bound while unused, so that the pass goes on.
        const bool covers =
            depth->bounds().right >= first.bounds().right && depth->bounds().bottom >= first.bounds().bottom;
        if (samples.value_or(depth->image().samples()) == depth->image().samples() &&
            (covers || render[D3DRS_ZENABLE] || render[D3DRS_STENCILENABLE]))
            targets.depthStencil = &depth->image().targetView(depth->index(), false, sampledTargets_ >> kRenderTargets);
    }
    recorder_.setTargets(targets);
}

void Pipeline::bindViewport() {
    const D3DVIEWPORT9& port = state_.values.viewport;
    // Direct3D 9 has pixel centres at whole coordinates.
    raster::Viewport viewport{static_cast<float>(port.X) + 0.5F,
                              static_cast<float>(port.Y) + 0.5F,
                              static_cast<float>(port.Width),
                              static_cast<float>(port.Height),
                              0,
                              1};
    if (!pretransformed_) {
        constexpr float kLeastRange = 0.001F; // Windows' for a range that is empty or reversed.
        viewport.minDepth = port.MinZ;
        viewport.maxDepth = port.MaxZ > port.MinZ ? port.MaxZ : port.MinZ + kLeastRange;
    }
    const Rect area = state_.drawnArea();
    recorder_.setViewports({&viewport, 1});
    recorder_.setScissors({&area, 1});
}

void Pipeline::bindTexture(uint32_t slot) {
    const legacy::SamplerKey key = samplerKey(state_, slot);
    if (key != samplers_[slot]) {
        samplers_[slot] = key;
        backend_.dirty |= stageOf(slot) == Stage::Pixel ? kDirtyPixelProgram : kDirtyVertexProgram;
    }
    raster::View* view = nullptr;
    targetTextures_ &= ~(1U << slot);
    if (key.dimension != shader::Dimension::Unknown) {
        const SamplerStates& states = state_.values.samplers[slot];
        Image& image = *state_.texture(slot);
        if (image.desc().usage & (D3DUSAGE_RENDERTARGET | D3DUSAGE_DEPTHSTENCIL)) targetTextures_ |= 1U << slot;
        const bool mipmapped = states[D3DSAMP_MIPFILTER] != D3DTEXF_NONE;
        view = &image.sampledView(std::max<uint32_t>(image.lod, mipmapped ? states[D3DSAMP_MAXMIPLEVEL] : 0), mipmapped,
                                  states[D3DSAMP_SRGBTEXTURE] & 1);
    }
    recorder_.setView(stageOf(slot), slot % legacy::kPixelSamplers, view);
}

void Pipeline::bindLayout() {
    InstanceSteps steps{};
    instancedStreams_ = 0;
    forEachBit(state_.declaration()->streams(), [&](uint32_t stream) {
        const UINT frequency = state_.values.streams[stream].frequency;
        if (frequency & D3DSTREAMSOURCE_INSTANCEDATA) {
            steps[stream] = (frequency & kFrequencyMask) + 1;
            instancedStreams_ |= 1U << stream;
        } else if (points_ != VertexKey::Plain) {
            steps[stream] = 2;
        }
    });
    recorder_.setInputLayout(&state_.declaration()->layout(steps));
}

void Pipeline::bindStreams(uint32_t firstVertex) {
    forEachBit(state_.declaration()->streams() & ~uint32_t{fromMemory_}, [&](uint32_t index) {
        const Stream& stream = state_.values.streams[index];
        VertexBuffer* buffer = state_.stream(index);
        recorder_.setVertexBuffer(
            index, {buffer ? &buffer->use() : nullptr, stream.stride, stream.offset + firstVertex * stream.stride});
    });
}

void Pipeline::bindPixelProgram() {
    PixelShader* shader = state_.pixelShader();
    const bool sprites = points_ == VertexKey::Sprites;
    const Variant* variant = nullptr;
    if (shader) {
        const legacy::PixelKey key = pixelKey(state_, samplers_, shader->parsed().samplers, wraps_, sprites);
        variant = &shader->variants.get(key, [&] { return Variant(legacy::pixelProgram(shader->parsed(), key)); });
    } else {
        const legacy::FixedPixelKey fixed = fixedPixelKey(state_, samplers_);
        const auto stages = std::ranges::count_if(
            fixed.stages, [](const auto& stage) { return stage.color.op != legacy::StageOp::Disable; });
        const FixedPixelVariantKey key{pixelKey(state_, samplers_, (1U << stages) - 1, wraps_, sprites), fixed};
        variant = &fixedPixelPrograms_.get(key, [&] { return Variant(legacy::pixelProgram(key.fixed, key.common)); });
    }
    recorder_.setShader(Stage::Pixel, variant->shader.get());
    pixelConstants_ = variant->constants;

    const legacy::ExtraVaryings extras = shader ? shader->extras : legacy::ExtraVaryings{};
    const bool thirdModel = shader && shader->parsed().major == 3;
    if (extras != extras_ || thirdModel != thirdModel_) backend_.dirty |= kDirtyVertexProgram;
    extras_ = extras;
    thirdModel_ = thirdModel;
}

void Pipeline::bindVertexProgram(legacy::Semantic captured) {
    const auto& render = state_.values.render;
    const VertexShape& shape = state_.declaration()->shape();
    VertexVariantKey common{
        std::bit_cast<decltype(common.shape)>(&shape),
        {.extras = extras_, .wraps = wraps_, .points = points_, .captured = captured, .forThirdModel = thirdModel_}};
    if (render[D3DRS_CLIPPING] && !pretransformed_)
        common.key.clipPlanes = static_cast<uint8_t>(render[D3DRS_CLIPPLANEENABLE]);
    const Variant* variant = nullptr;
    if (vertexShader_) {
        const legacy::Shader& parsed = vertexShader_->parsed();
        forEachBit(parsed.samplers,
                   [&](uint32_t slot) { common.key.samplers[slot] = samplers_[legacy::kPixelSamplers + slot]; });
        variant = &vertexShader_->variants.get(
            common, [&] { return Variant(legacy::vertexProgram(parsed, common.key, shape)); });
    } else {
        const FixedVertexVariantKey key{common, fixedVertexKey(state_, points_ != VertexKey::Plain)};
        variant = &fixedVertexPrograms_.get(
            key, [&] { return Variant(legacy::vertexProgram(key.fixed, common.key, shape)); });
    }
    recorder_.setShader(Stage::Vertex, variant->shader.get());
    vertexConstants_ = variant->constants;
}

void Pipeline::prepareCapture(legacy::Semantic output, uint32_t firstVertex) {
    prepare(D3DPT_LINELIST, false);
    bindVertexProgram(output);
    bindStreams(firstVertex);
    uploadConstants();
}

} // namespace weft::d3d9
