#pragma once

#include "raster/resource.h"
#include "raster/state_objects.h"
#include "shader/program.h"

namespace weft::raster {

class Shader;
using shader::Stage;

constexpr uint32_t kVertexBufferSlots = 32;
constexpr uint32_t kViewports = 16;
constexpr uint32_t kStreamOutputSlots = 4;

/// Numbered as D3D_PRIMITIVE_TOPOLOGY. A patch list of n points is PatchList1 + n - 1.
enum class Topology : uint32_t {
    Undefined,
    PointList,
    LineList,
    LineStrip,
    TriangleList,
    TriangleStrip,
    TriangleFan, ///< Of Direct3D 9 only.
    LineListAdjacency = 10,
    LineStripAdjacency,
    TriangleListAdjacency,
    TriangleStripAdjacency,
    PatchList1 = 33,
};

struct ConstantBufferBinding {
    Resource* buffer = nullptr;
    uint32_t firstConstant = 0;
    uint32_t constantCount = 4096;
    bool operator==(const ConstantBufferBinding&) const = default;
};

struct VertexBufferBinding {
    Resource* buffer = nullptr;
    uint32_t stride = 0;
    uint32_t offset = 0;
    bool operator==(const VertexBufferBinding&) const = default;
};

struct IndexBufferBinding {
    Resource* buffer = nullptr;
    Format format = Format::UNKNOWN;
    uint32_t offset = 0;
    bool cutsStrips = true; ///< The greatest index ends a strip. In Direct3D 9 it is a vertex like any other.
    bool operator==(const IndexBufferBinding&) const = default;
};

struct StreamOutputBinding {
    Resource* buffer = nullptr;
    bool operator==(const StreamOutputBinding&) const = default;
};

struct Viewport {
    float x = 0;
    float y = 0;
    float width = 0;
    float height = 0;
    float minDepth = 0;
    float maxDepth = 0;
    bool operator==(const Viewport&) const = default;
};

struct Rect {
    int32_t left = 0;
    int32_t top = 0;
    int32_t right = 0;
    int32_t bottom = 0;

    [[nodiscard]] bool empty() const { return left >= right || top >= bottom; }
    bool operator==(const Rect&) const = default;
};

inline Rect intersection(const Rect& a, const Rect& b) {
    return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right), std::min(a.bottom, b.bottom)};
}

struct BlendBinding {
    BlendState* state = nullptr;
    std::array<float, 4> factor{1, 1, 1, 1};
    uint32_t sampleMask = ~0U;
    bool operator==(const BlendBinding&) const = default;
};

struct DepthStencilBinding {
    DepthStencilState* state = nullptr;
    uint32_t stencilReference = 0;
    bool operator==(const DepthStencilBinding&) const = default;
};

/// The views must agree in their sample count.
struct Targets {
    std::array<View*, kColorTargets> colors{};
    View* depthStencil = nullptr;
    bool operator==(const Targets&) const = default;
};

struct StageState {
    Shader* shader = nullptr;
    std::array<ConstantBufferBinding, shader::kConstantBufferSlots> constantBuffers{};
    std::array<Sampler*, shader::kSamplerSlots> samplers{};
    std::array<View*, shader::kResourceSlots> views{};
    uint32_t viewEnd = 0; ///< Every view from this slot on is null.
};

/// Everything that is bound. It owns nothing, and a null state object stands for the defaults.
struct State {
    std::array<StageState, shader::kStageCount> stages{};
    InputLayout* inputLayout = nullptr;
    std::array<VertexBufferBinding, kVertexBufferSlots> vertexBuffers{};
    IndexBufferBinding indexBuffer;
    Topology topology = Topology::Undefined;
    std::array<StreamOutputBinding, kStreamOutputSlots> streamOutputs{};
    RasterizerState* rasterizer = nullptr;
    uint32_t viewportCount = 0;
    uint32_t scissorCount = 0;
    std::array<Viewport, kViewports> viewports{}; ///< Zero past the count, like the scissors.
    std::array<Rect, kViewports> scissors{};
    BlendBinding blend;
    DepthStencilBinding depthStencil;
    Targets targets;
    std::array<View*, shader::kUavSlots> graphicsUavs{};
    std::array<View*, shader::kUavSlots> computeUavs{};

    [[nodiscard]] const StageState& stage(Stage which) const { return stages[static_cast<size_t>(which)]; }
    [[nodiscard]] const auto& uavs(Stage which) const { return which == Stage::Compute ? computeUavs : graphicsUavs; }
};

/// The groups of State that the renderer prepares separately, as bits that say which have changed.
enum Change : uint32_t {
    kChangedPipeline = 1U << 0, ///< Shaders, input layout, and the blend and depth-stencil objects.
    kChangedTargets = 1U << 1,
    kChangedParameters = 1U << 2, ///< Rasterizer state, viewports, scissors, blend factor, stencil reference.
    kChangedTextures = 1U << 3,   ///< Views and samplers; shifted left by the stage.
    kChangedEverything = ~0U,
};
constexpr uint32_t changedTextures(Stage stage) { return kChangedTextures << static_cast<uint32_t>(stage); }

struct DrawCall {
    uint32_t count = 0; ///< Of vertices or indices.
    uint32_t first = 0;
    uint32_t instanceCount = 1;
    uint32_t firstInstance = 0;
    int32_t baseVertex = 0;
    bool indexed = false;
};

} // namespace weft::raster
