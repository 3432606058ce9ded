#include "raster/pixel_kernel.h"

#include "jit/packer.h"
#include "raster/blend.h"
#include "raster/pixel_environment.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using shader::Machine;
using shader::Opcode;
using shader::SystemValue;

bool readsNeighbours(Opcode opcode) {
    return opcode == Opcode::DerivRtx || opcode == Opcode::DerivRty ||
           (opcode >= Opcode::DerivRtxCoarse && opcode <= Opcode::DerivRtyFine) ||
           (opcode >= Opcode::EvalSnapped && opcode <= Opcode::EvalCentroid);
}

/// Packed pixels can then be stored one by one. Otherwise their results go back to their quads.
bool storesPlainly(const PixelKey& key) { return key.deferred && key.formats.samples == 1; }

/// Whether the shader is dear enough to pay for packing its pixels, and needs their quads only to choose mipmaps.
bool gainsFromPacking(const ShaderCode& code, const PixelKey& key) {
    constexpr uint32_t kSampleCost = 40; // In instructions.
    uint32_t cost = 0;
    for (const shader::Instruction& instruction : code.program.instructions) {
        if (readsNeighbours(instruction.opcode)) return false;
        cost += shader::usesSampler(instruction) ? kSampleCost : instruction.opcode != Opcode::Mov;
    }
    return cost >= (storesPlainly(key) ? 16 : 72) && !key.coverage.smoothLines && code.usage.uavs.empty() &&
           !code.usage.runsPerSample;
}

/// What a shader leaves for the output merger.
struct PixelOutputs {
    PixelOutputs() = default;
    PixelOutputs(const Machine& machine, const PixelKey& key)
        : alive(toInt(machine.alive())), coverage(machine.outputCoverage()), depth(machine.outputDepth()),
          stencilReference(machine.outputStencilReference()) {
        for (uint32_t target = 0; target < kColorTargets; ++target) {
            const bool isRead = key.blends[target].writeMask || (target == 0 && key.alphaToCoverage) ||
                                (target == 1 && readsTarget(key.blends[0]));
            for (uint32_t i = 0; i < 4 && isRead; ++i) colors[target][i] = machine.output(target, i);
        }
    }

    template <class Change>
    void changeEach(const Change& change) {
        for (Int4& color : colors) std::ranges::transform(color, color.begin(), change);
        for (Int* word : {&alive, &coverage, &depth, &stencilReference}) *word = change(*word);
    }

    std::array<Int4, kColorTargets> colors;
    Int alive;
    Int coverage;
    Int depth;
    Int stencilReference;
};

/// Gives a shader inputs that were interpolated in quads.
class PackedEnvironment final : public StageEnvironment {
public:
    static constexpr uint32_t kPlaneOffset = ~0U; ///< The number of one more value.

    PackedEnvironment(Builder& builder, const BoundShader& shader, const PixelKey& key, Packer& packer)
        : StageEnvironment(builder, shader, builder.load<Pointer>(builder.argument(0) + offsetof(Draw, pixelSlots)),
                           key.rasterizerSamples()),
          packer_(packer) {
        setPacker(packer);
    }

    Int input(shader::File file, Int /*vertex*/, uint32_t reg, uint32_t component) override {
        return packer_.receive(static_cast<uint32_t>(file) << 16 | reg << 2 | component);
    }
    static Int inputOf(PixelEnvironment& quads, uint32_t number) {
        return quads.input(static_cast<shader::File>(number >> 16), 0, (number & 0xffff) / 4, number % 4);
    }

private:
    Packer& packer_;
};

class PixelKernel {
public:
    PixelKernel(Builder& builder, const BoundShader& shader, const PixelKey& key)
        : builder_(builder), shader_(shader), key_(key), state_(builder.argument(3)), planes_(builder.argument(4)),
          parameters_(builder, builder.load<Pointer>(builder.argument(0) + offsetof(Draw, parameters))),
          next_(builder, builder.argument(1)) {}

    /// Not in stages: so many values are alive here that passing them on costs more than it saves.
    void buildForQuads(bool blocks) {
        builder_.repeat([&] {
            shade(takeQuads(next_, blocks));
            return !isAtEnd();
        });
    }

    /// Interpolates in quads, and shades only their covered pixels. Returns false if the shader does not allow that.
    bool buildForPixels() {
        Packer packer(builder_);
        const Variable<Pointer> unmerged(builder_, next_.get());
        builder_.beginLoop();
        builder_.when(unmerged.get() != next_.get(), [&] {
            PixelOutputs outputs;
            packer.forEachPacked([&] { outputs = shadePacked(packer); });
            if (!storesPlainly(key_)) mergePacked(packer, outputs, unmerged);
            unmerged.set(next_.get());
        });
        builder_.exitIf(isAtEnd());
        builder_.repeat([&] {
            const PixelVector pixels = takeQuads(next_, false);
            PixelEnvironment quads(builder_, shader_, key_, parameters_, pixels, std::nullopt);
            packer.send(pixels.coverage > 0, [&](uint32_t number) {
                if (number != PackedEnvironment::kPlaneOffset) return PackedEnvironment::inputOf(quads, number);
                return pixels.quadOffsets + builder_.table([](uint32_t lane) { return lane % 4 * 4; });
            });
            builder_.exitIf(isAtEnd());
            return packer.hasRoom();
        });
        packer.pad();
        builder_.endLoop();
        return packer.isSound();
    }

    /// The inner loop stays with one triangle, so that all that depends on it alone is hoisted.
    void buildForBlocks(bool flat) {
        builder_.repeat([&] {
            const auto primitive = builder_.load<Pointer>(next_.get() + offsetof(Fragment, primitive));
            const Interpolator triangle(builder_, {primitive}, flat);
            if (flat) {
                runShader({TilePixels(builder_, planes_, {}), triangle, {}, {}}, std::nullopt, true,
                          [&](auto mergeSample) {
                              forEachBlock(primitive, triangle, [&](const PixelVector& pixels, Mask covered) {
                                  forEachSample(pixels, covered,
                                                [&](Scalar sample, Mask lanes) { mergeSample(pixels, sample, lanes); });
                              });
                          });
            } else {
                forEachBlock(primitive, triangle,
                             [&](const PixelVector& pixels, Mask covered) { shade(pixels, covered); });
            }
            return !isAtEnd();
        });
    }

private:
    [[nodiscard]] Condition isAtEnd() const { return next_.get() >= builder_.argument(2); }

    PixelOutputs shadePacked(Packer& packer) {
        PackedEnvironment environment(builder_, shader_, key_, packer);
        Machine machine(builder_, shader_.code->program, environment);
        translate(machine, environment);
        PixelOutputs outputs(machine, key_);
        if (storesPlainly(key_))
            storePacked(packer.receive(PackedEnvironment::kPlaneOffset), outputs);
        else
            outputs.changeEach([&](Int value) { return packer.giveBack(value); });
        return outputs;
    }

    void mergePacked(Packer& packer, PixelOutputs outputs, const Variable<Pointer>& unmerged) {
        builder_.repeat([&] {
            const PixelVector pixels = takeQuads(unmerged, false);
            PixelEnvironment quads(builder_, shader_, key_, parameters_, pixels, std::nullopt);
            outputs.changeEach(packer.takeBack(pixels.coverage > 0));
            forEachSample(pixels, std::nullopt,
                          [&](Scalar sample, Mask lanes) { merge(pixels, quads, outputs, sample, lanes); });
            return !(unmerged.get() >= next_.get());
        });
    }

    void storePacked(Int offsets, const PixelOutputs& outputs) {
        for (uint32_t target = 0; target < kColorTargets; ++target) {
            if (!key_.blends[target].writeMask) continue;
            const format::FormatInfo& format = format::info(key_.formats.colors[target]);
            const Int4 words = pack(format, outputs.colors[target]);
            for (uint32_t i = 0; i < builder_.lanes(); ++i) {
                const Pointer first = planes_ + lane(offsets, i) + key_.formats.colorOffset(target);
                for (uint32_t word = 0; word < wordsOf(format); ++word)
                    builder_.store(first + word * kPlaneBytes, lane(words[word], i));
            }
        }
    }

    template <class Body>
    void forEachBlock(Pointer primitive, const Interpolator& triangle, Body body) {
        Pointer fragment;
        const auto head = [&] {
            fragment = next_.get();
            const Pointer next = fragment + sizeof(Fragment);
            next_.set(next);
            return builder_.load<Pointer>(next + offsetof(Fragment, primitive)) == primitive;
        };
        builder_.repeatInStages(head, [&] {
            const auto offset = builder_.load<Scalar>(fragment + offsetof(Fragment, offset));
            const Int offsets = builder_.loadSplat<Int>(fragment + offsetof(Fragment, offset));
            const auto along = [&](uint32_t shift, size_t tile, auto laneOf) {
                return toFloat((offsets >> shift) & 60) +
                       (toFloat(builder_.loadSplat<Int>(state_ + tile)) + centres(laneOf, kBlockLanes));
            };
            const Int laneBits = builder_.table([](uint32_t lane) { return 1U << lane; });
            const Mask covered = (builder_.loadSplat<Int>(fragment + offsetof(Fragment, mask)) & laneBits) == laneBits;
            body({TilePixels(builder_, planes_, {&offset, 1}),
                  triangle,
                  {along(4, offsetof(TileState, x), laneX), along(8, offsetof(TileState, y), laneY)},
                  select(covered, Int(allSamples()), 0)},
                 covered);
        });
    }

    [[nodiscard]] uint32_t allSamples() const { return key_.formats.firstPixelOfQuad(); }

    /// With `blocks`, each four quads are the quarters of one fragment. A vector of eight takes the last four twice if
    /// it must.
    PixelVector takeQuads(const Variable<Pointer>& next, bool blocks) {
        const uint32_t step = (blocks ? 1 : 4) * sizeof(Fragment);
        const Pointer first = next.get();
        const Pointer second =
            builder_.quads() == 4 ? first : first + choose(first + step >= builder_.argument(2), 0, step);
        next.set(second + step);
        const auto fragmentOf = [&](uint32_t quad) {
            return (quad < 4 ? first : second) + (blocks ? 0 : quad % 4) * sizeof(Fragment);
        };

        std::vector<Pointer> primitives;
        std::vector<Scalar> offsets;
        for (uint32_t quad = 0; quad < builder_.quads(); ++quad) {
            const Pointer fragment = fragmentOf(quad);
            primitives.push_back(builder_.load<Pointer>(fragment + offsetof(Fragment, primitive)));
            offsets.push_back(builder_.load<Scalar>(fragment + offsetof(Fragment, offset)) +
                              (blocks ? quad % 4 * 16 : 0));
        }
        const Int words = builder_.loadQuads(fragmentOf);
        // Each quad works out its x in its first lane and its y in its second.
        const Int offset = quadLane(words, offsetof(Fragment, offset) / 4);
        const auto shifted = [&](uint32_t x, uint32_t y) {
            return offset >> builder_.table([&](uint32_t lane) { return lane % 2 ? y : x; });
        };
        const Float corner =
            toFloat(((shifted(4, 8) & 60) | (shifted(3, 4) & 2)) + builder_.loadQuad(state_ + offsetof(TileState, x)));
        const uint32_t period = blocks ? kBlockLanes : 4;
        const Int mask = quadLane(words, offsetof(Fragment, mask) / 4) >>
                         builder_.table([&](uint32_t lane) { return lane % period; });
        return {TilePixels(builder_, planes_, offsets),
                Interpolator(builder_, primitives),
                {quadLane(corner, 0) + centres(laneX, period), quadLane(corner, 1) + centres(laneY, period)},
                blocks ? (mask & 1) * allSamples() : mask & allSamples(),
                offset};
    }

    template <class LaneOf>
    Float centres(LaneOf laneOf, uint32_t period) {
        return Float{builder_.table(
            [&](uint32_t lane) { return std::bit_cast<uint32_t>(static_cast<float>(laneOf(lane % period)) + 0.5F); })};
    }

    template <class Body>
    void forEachSample(const PixelVector& pixels, std::optional<Mask> covered, Body body) {
        if (key_.formats.samples == 1) return body(0, covered ? *covered : pixels.coverage > 0);
        builder_.forRange(key_.formats.samples, 1,
                          [&](Scalar sample) { body(sample, covered ? *covered : covers(pixels.coverage, sample)); });
    }

    /// Gives `then` a function that merges the shader's results into one sample of some pixels.
    template <class Then>
    void runShader(const PixelVector& pixels, std::optional<Scalar> sample, Mask realLanes, Then then) {
        PixelEnvironment environment(builder_, shader_, key_, parameters_, pixels, sample);
        environment.setRealLanes(realLanes);
        Machine machine(builder_, shader_.code->program, environment);
        translate(machine, environment);
        PixelOutputs outputs(machine, key_);
        if (Int& alpha = outputs.colors[0][3]; key_.coverage.smoothLines)
            alpha = Int{Float{alpha} * environment.smoothLineCoverage()};
        then([&](const PixelVector& target, Scalar index, Mask lanes) {
            merge(target, environment, outputs, index, lanes);
        });
    }

    /// `covered` is given if all samples of a pixel are alike in that.
    void shade(const PixelVector& pixels, std::optional<Mask> covered = std::nullopt) {
        if (key_.formats.samples > 1 && shader_.code->usage.runsPerSample) {
            forEachSample(pixels, covered, [&](Scalar sample, Mask lanes) {
                builder_.when(any(lanes), [&] {
                    runShader(pixels, sample, lanes, [&](auto mergeSample) { mergeSample(pixels, sample, lanes); });
                });
            });
        } else {
            runShader(pixels, std::nullopt, covered ? *covered : pixels.coverage > 0, [&](auto mergeSample) {
                forEachSample(pixels, covered, [&](Scalar sample, Mask lanes) { mergeSample(pixels, sample, lanes); });
            });
        }
    }

    void merge(const PixelVector& pixels, PixelEnvironment& environment, const PixelOutputs& outputs, Scalar sample,
               Mask lanes) {
        const shader::Usage& usage = shader_.code->usage;
        lanes = lanes & (outputs.alive != 0);
        if (usage.writesCoverage) lanes = lanes & ((outputs.coverage & splat(Scalar(1) << sample)) > 0);
        if (key_.alphaToCoverage && !usage.writesCoverage)
            lanes = lanes & (Float{outputs.colors[0][3]} * static_cast<float>(key_.formats.samples) >=
                             toFloat(splat(sample)) + 0.5F);

        const Scalar samplePlane = sample * kPlaneBytes;
        if (key_.testsLate) {
            const Float depth = usage.writesDepth ? Float{outputs.depth}
                                                  : environment.depthAt(environment.placeOfSample(splat(sample)));
            lanes = testDepthStencil(
                key_.lateTest, pixels.tile, parameters_,
                {samplePlane + key_.formats.depthOffset(), key_.formats.wordBytes(),
                 quantizeDepth(depth, key_.formats.depth, parameters_), lanes, environment.frontFacing(),
                 usage.writesStencilReference ? std::optional(outputs.stencilReference) : std::nullopt});
            const Pointer count = state_ + offsetof(TileState, samplesPassed);
            builder_.store(count, builder_.load<Scalar>(count, Memory::Mutable) + countBits(builder_.bits(lanes)));
        }
        for (uint32_t target = 0; target < kColorTargets; ++target) {
            if (key_.blends[target].writeMask) writeColor(pixels.tile, outputs, target, samplePlane, lanes);
        }
    }

    void writeColor(const TilePixels& tile, const PixelOutputs& outputs, uint32_t target, Scalar samplePlane,
                    Mask lanes) {
        const format::FormatInfo& format = format::info(key_.formats.colors[target]);
        const auto plane = [&](uint32_t word) {
            return samplePlane + (key_.formats.colorOffset(target) + word * key_.formats.wordBytes());
        };
        BlendInputs inputs{.source = outputs.colors[target], .secondSource = outputs.colors[1]};
        for (uint32_t i = 0; i < 4; ++i) {
            inputs.factor[i] = parameters_.integer(offsetof(DrawParameters, blendFactor), i);
            if (i < wordsOf(format)) inputs.stored[i] = tile.load(plane(i));
        }
        const Int4 words = blend(key_.blends[target], format, inputs);
        for (uint32_t i = 0; i < wordsOf(format); ++i) tile.store(plane(i), words[i], lanes);
    }

    Builder& builder_;
    const BoundShader& shader_;
    const PixelKey& key_;
    Pointer state_;
    Pointer planes_;
    Parameters parameters_;
    Variable<Pointer> next_;
};

} // namespace

bool dependsOnVaryingsAlone(const ShaderCode& code, const PixelKey& key) {
    const auto isPosition = [](const shader::IoRegister& input) {
        return std::ranges::contains(input.systemValue, SystemValue::Position);
    };
    const auto readsPlace = [&](const shader::Operand& operand) {
        if (operand.file != shader::File::Input) return operand.file == shader::File::InputCoverage;
        return operand.index[0].relative >= 0 || isPosition(code.program.inputs[operand.index[0].offset]);
    };
    return !key.testsLate && !key.coverage.smoothLines && !code.usage.runsPerSample && code.usage.uavs.empty() &&
           std::ranges::none_of(code.program.relatives, readsPlace) &&
           std::ranges::none_of(code.program.instructions, [&](const shader::Instruction& instruction) {
               return std::ranges::any_of(instruction.operands, readsPlace);
           });
}

void buildPixelKernel(Builder& builder, const BoundShader& shader, const PixelKey& key, Fragments fragments) {
    if (fragments == Fragments::Quads && gainsFromPacking(*shader.code, key)) {
        if (PixelKernel(builder, shader, key).buildForPixels()) return;
        builder.restart();
    }
    PixelKernel kernel(builder, shader, key);
    if (fragments == Fragments::Quads || builder.lanes() > kBlockLanes)
        kernel.buildForQuads(fragments != Fragments::Quads);
    else
        kernel.buildForBlocks(fragments == Fragments::FlatBlocks);
}

} // namespace weft::raster
