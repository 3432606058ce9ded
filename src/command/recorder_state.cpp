// The part of Recorder that tracks what is bound, and that starts and joins command buffers.
#include "command/replayer.h"

#include <algorithm>
#include <utility>

namespace weft::command {
namespace {

using namespace raster;

template <class Visit>
void forEachBound(const ContextState& state, Visit visit) {
    const auto one = [&](const RefCounted* object) {
        if (object) visit(object);
    };
    for (const StageState& stage : state.stages) {
        one(stage.shader);
        for (const ConstantBufferBinding& binding : stage.constantBuffers) one(binding.buffer);
        std::ranges::for_each(stage.samplers, one);
        std::for_each_n(stage.views.begin(), stage.viewEnd, one);
    }
    one(state.inputLayout);
    for (const VertexBufferBinding& binding : state.vertexBuffers) one(binding.buffer);
    one(state.indexBuffer.buffer);
    for (const StreamOutputBinding& binding : state.streamOutputs) one(binding.buffer);
    one(state.rasterizer);
    one(state.blend.state);
    one(state.depthStencil.state);
    std::ranges::for_each(state.targets.colors, one);
    one(state.targets.depthStencil);
    std::ranges::for_each(state.graphicsUavs, one);
    std::ranges::for_each(state.computeUavs, one);
    one(state.predication.predicate);
}

} // namespace

SavedState::SavedState(const ContextState& state) : state_(state) {
    forEachBound(state, [&](const RefCounted* object) { objects_.emplace_back(object); });
}

template <class T>
void Recorder::change(T& member, const T& value, uint32_t changes) {
    const auto offset =
        static_cast<uint32_t>(reinterpret_cast<std::byte*>(&member) - reinterpret_cast<std::byte*>(&state_));
    buffer_->add([value, offset, changes](Replayer& replayer) { replayer.set(offset, value, changes); });
    member = value;
}

template <class T>
void Recorder::bind(T*& member, T* object, uint32_t changes) {
    if (member == object) return;
    keepAlive(object);
    change(member, object, changes);
}

void Recorder::keepBound(Resource* buffer) {
    keepAlive(buffer);
    if (buffer && !buffer->recorded().bindable.load(std::memory_order_relaxed)) buffer->recorded().bindable = true;
}

void Recorder::setShader(Stage stage, Shader* shader) {
    bind(state_.stages[std::to_underlying(stage)].shader, shader, kChangedPipeline);
}

void Recorder::setConstantBuffer(Stage stage, uint32_t slot, const ConstantBufferBinding& binding) {
    ConstantBufferBinding& member = state_.stages[std::to_underlying(stage)].constantBuffers[slot];
    if (member == binding) return;
    keepBound(binding.buffer);
    change(member, binding, 0);
}

[[gnu::flatten]] void Recorder::setView(Stage stage, uint32_t slot, View* view) {
    StageState& bound = state_.stages[std::to_underlying(stage)];
    bind(bound.views[slot], view, changedTextures(stage));
    if (view && slot >= bound.viewEnd) bound.viewEnd = slot + 1;
    while (!view && bound.viewEnd > 0 && !bound.views[bound.viewEnd - 1]) --bound.viewEnd;
}

void Recorder::setSampler(Stage stage, uint32_t slot, Sampler* sampler) {
    bind(state_.stages[std::to_underlying(stage)].samplers[slot], sampler, changedTextures(stage));
}

void Recorder::setInputLayout(InputLayout* layout) { bind(state_.inputLayout, layout, kChangedPipeline); }

void Recorder::setVertexBuffer(uint32_t slot, const VertexBufferBinding& binding) {
    if (state_.vertexBuffers[slot] == binding) return;
    keepBound(binding.buffer);
    change(state_.vertexBuffers[slot], binding, 0);
}

void Recorder::setIndexBuffer(const IndexBufferBinding& binding) {
    if (state_.indexBuffer == binding) return;
    keepBound(binding.buffer);
    change(state_.indexBuffer, binding, 0);
}

void Recorder::setTopology(Topology topology) {
    if (state_.topology != topology) change(state_.topology, topology, 0);
}

void Recorder::setStreamOutput(uint32_t slot, const StreamOutputBinding& binding) {
    if (state_.streamOutputs[slot] == binding) return;
    keepBound(binding.buffer);
    change(state_.streamOutputs[slot], binding, kChangedPipeline);
}

void Recorder::setRasterizer(RasterizerState* state) { bind(state_.rasterizer, state, kChangedParameters); }

template <class T>
void Recorder::setAll(std::array<T, kViewports>& members, uint32_t& count, gsl::span<const T> values) {
    for (size_t i = 0; i < std::max<size_t>(count, values.size()); ++i) {
        const T value = i < values.size() ? values[i] : T{};
        if (members[i] != value) change(members[i], value, kChangedParameters);
    }
    if (count != values.size()) change(count, static_cast<uint32_t>(values.size()), kChangedParameters);
}

void Recorder::setViewports(gsl::span<const Viewport> viewports) {
    setAll(state_.viewports, state_.viewportCount, viewports);
}

void Recorder::setScissors(gsl::span<const Rect> scissors) { setAll(state_.scissors, state_.scissorCount, scissors); }

void Recorder::setBlend(const BlendBinding& binding) {
    BlendBinding& member = state_.blend;
    bind(member.state, binding.state, kChangedPipeline);
    if (member.factor != binding.factor) change(member.factor, binding.factor, kChangedParameters);
    if (member.sampleMask != binding.sampleMask) change(member.sampleMask, binding.sampleMask, kChangedPipeline);
}

void Recorder::setDepthStencil(const DepthStencilBinding& binding) {
    DepthStencilBinding& member = state_.depthStencil;
    bind(member.state, binding.state, kChangedPipeline);
    if (member.stencilReference != binding.stencilReference)
        change(member.stencilReference, binding.stencilReference, kChangedParameters);
}

void Recorder::setTargets(const Targets& targets) {
    if (state_.targets == targets) return;
    for (const View* view : targets.colors) keepAlive(view);
    keepAlive(targets.depthStencil);
    change(state_.targets, targets, kChangedTargets);
}

void Recorder::setGraphicsUav(uint32_t slot, View* view) { bind(state_.graphicsUavs[slot], view, kChangedEverything); }

void Recorder::setComputeUav(uint32_t slot, View* view) {
    bind(state_.computeUavs[slot], view, changedTextures(Stage::Compute));
}

void Recorder::setPredication(const Predication& predication) {
    if (state_.predication == predication) return;
    keepAlive(predication.predicate);
    change(state_.predication, predication, 0);
}

void Recorder::setState(const ContextState& state) {
    for (uint32_t i = 0; i < shader::kStageCount; ++i) {
        const auto stage = static_cast<Stage>(i);
        const StageState& wanted = state.stages[i];
        setShader(stage, wanted.shader);
        for (uint32_t slot = 0; slot < wanted.constantBuffers.size(); ++slot)
            setConstantBuffer(stage, slot, wanted.constantBuffers[slot]);
        for (uint32_t slot = 0; slot < wanted.samplers.size(); ++slot) setSampler(stage, slot, wanted.samplers[slot]);
        for (uint32_t slot = std::max(wanted.viewEnd, state_.stages[i].viewEnd); slot-- > 0;)
            setView(stage, slot, wanted.views[slot]);
    }
    setInputLayout(state.inputLayout);
    for (uint32_t slot = 0; slot < kVertexBufferSlots; ++slot) setVertexBuffer(slot, state.vertexBuffers[slot]);
    setIndexBuffer(state.indexBuffer);
    setTopology(state.topology);
    for (uint32_t slot = 0; slot < kStreamOutputSlots; ++slot) setStreamOutput(slot, state.streamOutputs[slot]);
    setRasterizer(state.rasterizer);
    setViewports({state.viewports.data(), state.viewportCount});
    setScissors({state.scissors.data(), state.scissorCount});
    setBlend(state.blend);
    setDepthStencil(state.depthStencil);
    setTargets(state.targets);
    for (uint32_t slot = 0; slot < shader::kUavSlots; ++slot) {
        setGraphicsUav(slot, state.graphicsUavs[slot]);
        setComputeUav(slot, state.computeUavs[slot]);
    }
    setPredication(state.predication);
}

Ref<CommandBuffer> Recorder::startBuffer() {
    Ref<CommandBuffer> next = makeRef<CommandBuffer>();
    forEachBound(state_, [&](const RefCounted* object) { next->keepAlive(object); });
    recentlyKept_ = {};
    recentlyMapped_ = {};
    weight_ = 0;
    return std::exchange(buffer_, std::move(next));
}

Ref<CommandBuffer> Recorder::finish(bool keepState) {
    while (!openQueries_.empty()) end(*openQueries_.back());
    const ContextState state = std::exchange(state_, {});
    Ref<CommandBuffer> list = startBuffer();
    if (keepState) setState(state);
    return list;
}

void Recorder::abandon() noexcept {
    state_ = {};
    openQueries_.clear();
    recentlyKept_ = {};
    recentlyMapped_ = {};
    buffer_->clear();
}

} // namespace weft::command
