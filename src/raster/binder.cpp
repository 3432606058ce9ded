#include "raster/binder.h"

#include "raster/transfer.h"

#include <algorithm>

namespace weft::raster {
namespace {

TextureKey keyOf(const View* view) { return view ? view->key() : TextureKey{}; }

float minLevelOf(const View& view) {
    return std::max(view.resource().replayed().minLevel - static_cast<float>(view.desc().firstLevel), 0.0F);
}

TextureKey sampledKeyOf(const View* view) {
    TextureKey key = keyOf(view);
    key.hasMinLevel = view && minLevelOf(*view) > 0;
    return key;
}

CacheKey keyOf(uint32_t shaderId, const BoundShader& shader) {
    CacheKey key;
    key << shaderId;
    for (const TextureKey& texture : shader.textures) key << texture;
    for (const SamplerKey& sampler : shader.samplers) key << sampler;
    for (const TextureKey& uav : shader.uavs) key << uav;
    return key;
}

} // namespace

BoundShader boundShader(const State& state, Stage which) {
    const StageState& stage = state.stage(which);
    BoundShader bound{.code = stage.shader->code()};
    for (const uint8_t slot : stage.shader->usage().resources)
        bound.textures.push_back(sampledKeyOf(stage.views[slot]));
    for (const uint8_t slot : stage.shader->usage().samplers)
        bound.samplers.emplace_back(descOrDefault(stage.samplers[slot]));
    for (const uint8_t slot : stage.shader->usage().uavs) bound.uavs.push_back(keyOf(state.uavs(which)[slot]));
    return bound;
}

CacheKey keyOf(const BoundShader& shader) { return keyOf(shader.code->id, shader); }

const std::byte* zeros() {
    // Not constant, so that it takes no room in the file.
    alignas(64) static std::array<std::byte, size_t{shader::kMaxConstants} * 16 + Block::kSlack> bytes;
    return bytes.data();
}

bool StageBinder::bindViews(const State& state, Stage which, uint32_t shaderId) {
    const StageState& stage = state.stage(which);
    bool changed = std::exchange(shaderId_, shaderId) != shaderId || keyIsStale_;
    keyIsStale_ = true;
    if (stage.shader) {
        const shader::Usage& usage = stage.shader->usage();
        bound_.textures.resize(usage.resources.size());
        bound_.samplers.resize(usage.samplers.size());
        bound_.uavs.resize(usage.uavs.size());
        views_.resize(usage.resources.size() + usage.samplers.size() + usage.uavs.size());
        Slot* slot = views_.data();
        for (size_t i = 0; i < usage.resources.size(); ++i, ++slot) {
            const View* view = stage.views[usage.resources[i]];
            const TextureKey key = sampledKeyOf(view);
            changed |= std::exchange(bound_.textures[i], key) != key;
            if (!view) continue;
            // No work reads the old value any more: setMinLevel waited for it.
            if (key.hasMinLevel && view->descriptor().minLevel != minLevelOf(*view))
                view->descriptor().minLevel = minLevelOf(*view);
            slot->data = texelsOf(schedule_, *view, phase_);
            slot->descriptor = &view->descriptor();
        }
        for (size_t i = 0; i < usage.samplers.size(); ++i, ++slot) {
            const SamplerDesc& desc = descOrDefault(stage.samplers[usage.samplers[i]]);
            const SamplerKey key(desc);
            changed |= std::exchange(bound_.samplers[i], key) != key;
            slot->data = &desc;
        }
        for (size_t i = 0; i < usage.uavs.size(); ++i, ++slot) {
            const View* view = state.uavs(which)[usage.uavs[i]];
            changed |= std::exchange(bound_.uavs[i], keyOf(view)) != keyOf(view);
            if (!view) continue;
            slot->data = view->resource().replayed().storage.data + view->descriptor().firstByte;
            slot->descriptor = &view->descriptor();
        }
    }
    if (changed) key_ = stage.shader ? keyOf(shaderId, bound_) : keyOf(0, {});
    keyIsStale_ = false;
    return changed;
}

const Slot* StageBinder::makeSlots(const StageState& stage, Arena& memory) {
    const shader::Usage& usage = stage.shader->usage();
    const size_t buffers = usage.constantBuffers.size();
    Slot* slots = memory.allocate<Slot>(buffers + views_.size());
    for (size_t i = 0; i < buffers; ++i)
        slots[i] = constants(stage.constantBuffers[usage.constantBuffers[i]], usage.constantBufferBytes[i], memory);
    for (size_t i = 0; i < views_.size(); ++i) slots[buffers + i] = views_[i];
    return slots;
}

Slot StageBinder::constants(const ConstantBufferBinding& binding, uint32_t reach, Arena& memory) {
    const uint32_t inBuffer = binding.buffer ? binding.buffer->desc().width / 16 : 0;
    if (binding.firstConstant >= inBuffer) return {.data = zeros(), .constantCount = 0};

    // Schedule::writeVertices must know that more than geometry reads it.
    if (inBuffer > Schedule::kBytesWorthCopying / 16 && !binding.buffer->desc().mappable)
        binding.buffer->replayed().sampled = true;
    const uint32_t count = std::min(inBuffer - binding.firstConstant, binding.constantCount);
    const std::byte* data = schedule_.use(*binding.buffer, phase_) + size_t{binding.firstConstant} * 16;
    if (count * 16 >= reach) return {.data = data, .constantCount = count};

    std::byte* padded = memory.allocate(reach);
    std::copy_n(schedule_.use(*binding.buffer, std::min(phase_, Phase::Geometry)) + size_t{binding.firstConstant} * 16,
                count * 16, padded);
    std::fill(padded + size_t{count} * 16, padded + reach, std::byte{});
    return {.data = padded, .constantCount = count};
}

} // namespace weft::raster
