#include "harness.h"

#include "shader/legacy_variant.h"

#include <random>

namespace weft::fuzz {
namespace {

using namespace shader::legacy;
using shader::Dimension;

/// The state of a device, which a shader is specialised on.
class RandomState {
public:
    explicit RandomState(uint32_t seed) : random_(seed) {}

    shader::Program programOf(const Shader& parsed) {
        if (parsed.stage == shader::Stage::Pixel) {
            PixelKey key{.fog = upTo(Fog::FromVertex), .fogUsesW = upTo(true), .flat = upTo(true)};
            if (upTo(true)) key.alphaTest = Comparison::Greater;
            for (SamplerKey& sampler : key.samplers) sampler = samplerKey();
            key.wraps[upTo(kTextureStages - 1)] = upTo(uint8_t{15});
            return pixelProgram(parsed, key);
        }
        VertexKey key{.clipPlanes = upTo(uint8_t{63}), .points = upTo(VertexKey::Sprites), .forThirdModel = upTo(true)};
        for (SamplerKey& sampler : key.samplers) sampler = samplerKey();
        std::vector<VertexInput> inputs;
        for (const Declaration& input : parsed.inputs) {
            if (inputs.size() < kMaxVertexInputs && upTo(7))
                inputs.push_back({input.semantic, static_cast<uint8_t>(1 + upTo(3)), upTo(VertexInput::Dec3n)});
        }
        return vertexProgram(parsed, key, inputs);
    }

private:
    template <class T>
    T upTo(T last) {
        return static_cast<T>(random_() % (static_cast<uint32_t>(last) + 1));
    }

    SamplerKey samplerKey() {
        constexpr std::array kDimensions{Dimension::Unknown, Dimension::Texture2D, Dimension::Texture3D,
                                         Dimension::Cube};
        const Dimension dimension = kDimensions[upTo(size_t{3})];
        return {dimension, upTo(Swizzle::Gr11),
                dimension == Dimension::Texture2D ? upTo(SamplerKey::FilterSrgb) : SamplerKey::Filter, upTo(true)};
    }

    std::minstd_rand random_;
};

} // namespace

std::vector<size_t> instructionStarts(const Words& words) {
    std::vector<size_t> starts;
    for (size_t i = 1; i < words.size(); ++i) {
        if (words[i] >> 31) continue;
        starts.push_back(i);
        const auto op = static_cast<Op>(words[i] & 0xffff);
        i += op == Op::Comment ? words[i] >> 16 : op == Op::Def || op == Op::Defi ? 5 : op == Op::Defb ? 2 : 0;
    }
    return starts;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const Words words = wordsOf(data, size);
    std::optional<Shader> parsed;
    try {
        parsed = parse(words);
    } catch (const shader::InvalidShader&) {
        return 0;
    }
    exercise(RandomState(seedOf(words)).programOf(*parsed), seedOf(words));
    return 0;
}

} // namespace weft::fuzz
