#pragma once

#include "shader/legacy_variant.h"
#include "shader/legacy_writer.h"

#include <cstddef>

// What shaders and fixed function have in common: how the stages begin and end, and how they sample.
namespace weft::shader::legacy {

Vec compare(Comparison comparison, const Vec& a, const Vec& b);
/// The share of the colour that fog leaves at a distance.
Vec fogFactor(Fog mode, const Vec& distance, const Vec& parameters);

struct Lookup {
    Vec coordinates;
    Opcode opcode = Opcode::Sample; ///< Or SampleB or SampleL, which take w, or SampleD.
    std::array<Vec, 2> gradients{};
};
Vec sample(Writer& writer, uint32_t sampler, const SamplerKey& key, const Lookup& lookup);

class StageWriter : public Writer {
public:
    using Writer::Writer;

    /// A member of the structure in a constant buffer, by its offset; then `index` registers further.
    Vec field(ConstantSlot slot, size_t offset, uint32_t index = 0) {
        return constant(slot, static_cast<uint32_t>(offset / sizeof(Vector)) + index);
    }
    Vec parameter(size_t offset, uint32_t index = 0) { return field(kParameterSlot, offset, index); }
};

class VertexWriter : public StageWriter {
public:
    VertexWriter(const VertexKey& key, gsl::span<const VertexInput> inputs);

    /// How many components the vertex has for a semantic; 0 if it lacks it.
    [[nodiscard]] uint32_t sizeOf(Semantic semantic) const;
    [[nodiscard]] bool isColor(Semantic semantic) const;
    Vec attribute(Semantic semantic, const Vec& ifMissing = {0, 0, 0, 1});

    /// Fog is a factor, and the point size is in pixels.
    void set(Semantic semantic, const Vec& value) { results_.insert_or_assign(semantic, value); }
    /// Writes the outputs. The planes at that offset in VertexParameters are tested against `clipped`.
    void end(const Vec& clipped, size_t planes);

private:
    Vec result(Semantic semantic, const Vec& ifMissing = {});
    Vec widened(const Vec& position, const Vec& corner);

    const VertexKey& key_;
    gsl::span<const VertexInput> inputs_;
    std::map<Semantic, Vec> results_;
};

class PixelWriter : public StageWriter {
public:
    explicit PixelWriter(const PixelKey& key, const ExtraVaryings& extras = {});

    Vec varying(Semantic semantic, bool centroid = false);
    /// As Direct3D 11 has it: the pixel's centre, the depth and w.
    Vec position();
    Vec isFrontFace();
    /// The coordinates of a texture stage, projected if the stage says so.
    Vec stageCoordinates(uint32_t stage);
    Vec sampleStage(uint32_t stage, const Vec& coordinates);
    /// Moves coordinates by a bump map's texel, through a stage's matrix.
    Vec bumped(const Vec& coordinates, const Vec& texel, uint32_t stage);
    Vec bumpLuminance(const Vec& texel, uint32_t stage);
    /// Applies the alpha test and fog to the first colour, and writes it.
    void end(Vec color);

private:
    const PixelKey& key_;
    ExtraVaryings extras_;
    std::array<Vec, kTextureStages> wrapped_; ///< With a writer for the sets that wrap.
};

} // namespace weft::shader::legacy
