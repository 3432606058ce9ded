#pragma once

#include "d3d9/buffer.h"
#include "d3d9/declaration.h"
#include "d3d9/shader.h"
#include "d3d9/surface.h"

#include <map>

namespace weft::d3d9 {

constexpr uint32_t kRenderStates = 256;
/// Vendors switch these through other states, and they stay as they are when those are set again.
constexpr uint32_t kAlphaToCoverageState = kRenderStates - 1;
constexpr uint32_t kFetch4State = 0;

using SamplerStates = std::array<DWORD, D3DSAMP_DMAPOFFSET + 1>;
using StageStates = std::array<DWORD, D3DTSS_CONSTANT + 1>;

struct Stream {
    UINT offset = 0;
    UINT stride = 0;
    UINT frequency = 1;
};

/// The state that is plain data. A state block names a piece of it by its place.
struct Values {
    Values();
    [[nodiscard]] float real(D3DRENDERSTATETYPE state) const { return std::bit_cast<float>(render[state]); }

    std::array<DWORD, kRenderStates> render{};
    std::array<StageStates, legacy::kTextureStages> stages{};
    std::array<SamplerStates, kSamplers> samplers{};
    std::array<Stream, kStreams> streams{};
    D3DVIEWPORT9 viewport{};
    RECT scissor{};
    D3DMATERIAL9 material{};
    std::array<Vector, legacy::kClipPlanes> clipPlanes{};
    float patchSegments = 0;
    Matrix view{};
    Matrix projection{};
    std::array<Matrix, legacy::kTextureStages> textureMatrices{};
    std::array<Matrix, kWorldMatrices> worlds{};
    legacy::FlowConstants vertexFlow{};
    legacy::FlowConstants pixelFlow{};
    std::array<Vector, legacy::kPixelConstants> pixelFloats{};
    std::array<Vector, legacy::kSoftwareConstants> vertexFloats{};
};

/// The places of bound objects. The textures are first.
enum ObjectSlot : uint32_t {
    kFirstStreamSlot = kSamplers,
    kIndicesSlot = kFirstStreamSlot + kStreams,
    kDeclarationSlot,
    kVertexShaderSlot,
    kPixelShaderSlot,
    kObjectSlots,
};

struct Light {
    D3DLIGHT9 parameters{.Type = D3DLIGHT_DIRECTIONAL, .Diffuse = {1, 1, 1, 0}, .Direction = {0, 0, 1}};
    bool enabled = false;
};

/// What must be worked out again when one state changes.
uint64_t dirtiedByRenderState(uint32_t state);
uint64_t dirtiedByStageState(uint32_t stage, uint32_t state);
constexpr uint64_t dirtiedBySampler(uint32_t slot) { return (kDirtyTexture | kDirtySampler) << slot; }
constexpr uint64_t kDirtiedByWorld = kDirtyObject | kDirtyPalette;
constexpr uint64_t kDirtiedByView = kDirtiedByWorld | kDirtyCamera | kDirtyLights | kDirtyVertexParameters;
constexpr uint64_t kDirtiedByProjection = kDirtyObject | kDirtyCamera | kDirtyVertexParameters | kDirtyPixelProgram;
constexpr uint64_t kDirtiedByViewport = kDirtyViewport | kDirtyVertexParameters;

/// Everything that the program has set. It is too large for the stack.
class State {
public:
    explicit State(uint64_t& dirty) : dirty_(dirty) {}
    /// Returns to the defaults, with no targets.
    void reset();

    /// `field` is part of `values`.
    void assign(void* field, const void* value, size_t size, uint64_t dirtied) {
        if (std::memcmp(field, value, size) == 0) return;
        std::memcpy(field, value, size);
        dirty_ |= dirtied;
    }
    void bind(uint32_t slot, RefCounted* object) {
        if (objects_[slot].get() != object) replace(slot, object);
    }
    void setLight(DWORD index, const D3DLIGHT9& parameters);
    void enableLight(DWORD index, bool enabled);

    [[nodiscard]] RefCounted* object(uint32_t slot) const { return objects_[slot].get(); }
    [[nodiscard]] Image* texture(uint32_t slot) const { return static_cast<Image*>(object(slot)); }
    [[nodiscard]] VertexBuffer* stream(uint32_t index) const {
        return static_cast<VertexBuffer*>(object(kFirstStreamSlot + index));
    }
    [[nodiscard]] IndexBuffer* indices() const { return static_cast<IndexBuffer*>(object(kIndicesSlot)); }
    [[nodiscard]] Declaration* declaration() const { return static_cast<Declaration*>(object(kDeclarationSlot)); }
    [[nodiscard]] VertexShader* vertexShader() const { return static_cast<VertexShader*>(object(kVertexShaderSlot)); }
    [[nodiscard]] PixelShader* pixelShader() const { return static_cast<PixelShader*>(object(kPixelShaderSlot)); }
    [[nodiscard]] const std::map<DWORD, Light>& lights() const { return lights_; }
    /// Those that shine: the first that were enabled, up to the limit.
    [[nodiscard]] gsl::span<const Light* const> activeLights() const {
        return {enabledLights_.data(), std::min<size_t>(enabledLights_.size(), legacy::kLights)};
    }
    /// Where drawing and clearing may happen: the viewport, and the scissor if it is on.
    [[nodiscard]] Rect drawnArea() const;

    Values values;
    std::array<SurfaceRef, kRenderTargets> targets;
    SurfaceRef depthStencil;
    bool softwareProcessing = false;
    /// Nothing from these on was ever set, so it need not be copied for a shader that indexes it.
    uint32_t vertexFloatEnd = 0;
    uint32_t worldEnd = 1;

private:
    void replace(uint32_t slot, RefCounted* object);

    uint64_t& dirty_;
    std::array<Ref<RefCounted>, kObjectSlots> objects_;
    std::map<DWORD, Light> lights_;
    std::vector<const Light*> enabledLights_;
};

} // namespace weft::d3d9
