#pragma once

#include "d3d9/constants.h"
#include "d3d9/output_state.h"
#include "d3d9/program_keys.h"

namespace weft::d3d9 {

/// How many vertices or indices some primitives take. Refuses an unknown type and too large a count.
uint32_t vertexCount(D3DPRIMITIVETYPE type, UINT primitives);

/// Draws. Before each, it passes what has changed in the state on to the recorder.
class Pipeline {
public:
    Pipeline(Backend& backend, State& state);

    void draw(D3DPRIMITIVETYPE type, uint32_t first, uint32_t count);
    void drawIndexed(D3DPRIMITIVETYPE type, int32_t baseVertex, uint32_t first, uint32_t count);
    void drawFromMemory(D3DPRIMITIVETYPE type, uint32_t count, const void* vertices, uint32_t stride);
    struct IndexedMemory {
        const void* indices;
        D3DFORMAT indexFormat;
        const void* vertices;
        uint32_t stride;
        uint32_t firstVertex;
        uint32_t vertexCount;
    };
    void drawIndexedFromMemory(D3DPRIMITIVETYPE type, uint32_t count, const IndexedMemory& memory);

    /// Binds the vertex stage so that it draws one of its outputs, as legacy::VertexKey::captured says. The caller
    /// binds the rest, and marks everything dirty afterwards.
    void prepareCapture(legacy::Semantic output, uint32_t firstVertex);
    Constants& constants() { return constants_; }

private:
    struct FixedVertexVariantKey {
        VertexVariantKey common;
        legacy::FixedVertexKey fixed;
    };
    struct FixedPixelVariantKey {
        legacy::PixelKey common;
        legacy::FixedPixelKey fixed;
    };

    void prepare(D3DPRIMITIVETYPE type, bool fromMemory);
    void submit(raster::DrawCall call, const std::byte* indices = nullptr, uint32_t indexSize = 0);
    void chooseVertexShader();
    void applyChanges();
    void findFeedback();
    void bindSnapshots();
    void bindTargets();
    void bindViewport();
    void bindTexture(uint32_t slot);
    void bindLayout();
    void bindStreams(uint32_t firstVertex = 0);
    void bindVertexProgram(legacy::Semantic captured = {});
    void bindPixelProgram();
    void uploadConstants();
    void publishLockedBuffers();

    Backend& backend_;
    command::Recorder& recorder_;
    State& state_;
    Constants constants_;
    StateObjects objects_;
    UploadRing vertexRing_;
    UploadRing indexRing_;
    Cache<FixedVertexVariantKey, Variant> fixedVertexPrograms_;
    Cache<FixedPixelVariantKey, Variant> fixedPixelPrograms_;

    // What the recorder has now.
    VertexShader* vertexShader_ = nullptr; ///< Null also where the bound one has no effect.
    SamplerKeys samplers_{};
    legacy::Wraps wraps_{};
    uint32_t targetTextures_ = 0; ///< The samplers whose textures can be drawn to.
    uint32_t feedback_ = 0;       ///< Those that read what the draw writes.
    /// The targets, with depth as the last, that the draw reads as textures and does not write.
    uint32_t sampledTargets_ = 0;
    legacy::ExtraVaryings extras_{};
    bool thirdModel_ = false;
    legacy::VertexKey::Points points_ = legacy::VertexKey::Plain;
    bool pretransformed_ = false;
    bool fromMemory_ = false;
    uint32_t instancedStreams_ = 0;
    uint64_t vertexConstants_ = 0; ///< Dirty bits: what each program reads, and what is out of date.
    uint64_t pixelConstants_ = 0;
    uint64_t staleConstants_ = 0;
};

} // namespace weft::d3d9
