#include "raster/pixel_kernel.h"

#include "jit/packer.h"
#include "raster/blend.h"
#include "raster/interpolator.h"
#include "raster/outline.h"
#include "raster/stage_environment.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using shader::Interpolation;
using shader::Machine;
using shader::Opcode;
using shader::SystemValue;
using Place = Interpolator::Place;

bool isGenerated(SystemValue value) {
    return value == SystemValue::Position || value == SystemValue::PrimitiveId || value == SystemValue::IsFrontFace ||
           value == SystemValue::SampleIndex;
}

bool readsNeighbours(Opcode opcode) {
    return opcode == Opcode::DerivRtx || opcode == Opcode::DerivRty ||
           (opcode >= Opcode::DerivRtxCoarse && opcode <= Opcode::DerivRtyFine) ||
           (opcode >= Opcode::EvalSnapped && opcode <= Opcode::EvalCentroid);
}

/// The position of each kind of interpolation in a VaryingLayout.
int classOf(Interpolation mode) {
    if (mode <= Interpolation::Constant) return 2;
    return mode == Interpolation::Linear || mode == Interpolation::LinearCentroid || mode == Interpolation::LinearSample
               ? 0
               : 1;
}

/// One vector of pixels.
struct PixelVector {
    TilePixels tile;
    Interpolator triangles;
    Place centre;
    Int coverage;    ///< Bit 4 * i stands for sample i.
    Int quadOffsets; ///< In a plane, if each quad is a fragment.
};

Mask covers(Int coverage, Scalar sample) { return (coverage & splat(Scalar(1) << sample * 4)) > 0; }

Int4 outputsOf(const Machine& machine, uint32_t reg) {
    return {machine.output(reg, 0), machine.output(reg, 1), machine.output(reg, 2), machine.output(reg, 3)};
}

/// Whether the shader is dear enough to pay for packing its pixels, and needs their quads only to choose mipmaps.
bool gainsFromPacking(const shader::Program& program, const PixelKey& key) {
    constexpr uint32_t kSampleCost = 40; // In instructions.
    constexpr uint32_t kLeastCost = 16;
    uint32_t cost = 0;
    for (const shader::Instruction& instruction : program.instructions) {
        if (readsNeighbours(instruction.opcode)) return false;
        const bool samples = std::ranges::count(instruction.operands, shader::File::Sampler, &shader::Operand::file);
        cost += samples ? kSampleCost : instruction.opcode != Opcode::Mov;
    }
    return cost >= kLeastCost && key.deferred && key.formats.samples == 1 && !key.coverage.smoothLines;
}

Place moved(const Place& place, const Place& offset) {
    return {offset[0].is(0) ? place[0] : place[0] + offset[0], offset[1].is(0) ? place[1] : place[1] + offset[1]};
}

class PixelEnvironment final : public StageEnvironment {
public:
    PixelEnvironment(Builder& builder, const BoundShader& shader, const PixelKey& key, const Parameters& parameters,
                     const PixelVector& pixels, std::optional<Scalar> sample)
        : StageEnvironment(builder, shader, builder.load<Pointer>(builder.argument(0) + offsetof(Draw, pixelSlots)),
                           key.rasterizerSamples()),
          key_(key), parameters_(parameters), pixels_(pixels), sample_(sample), varyings_(findVaryings(program())) {
        // Made here, so that they serve every branch of the shader.
        static_cast<void>(pixels.triangles.weights(pixels.centre, true));
    }

    Int input(shader::File file, Int /*vertex*/, uint32_t reg, uint32_t component) override {
        if (file == shader::File::InputCoverage) return inputCoverage();
        if (file == shader::File::PrimitiveId) return pixels_.triangles.primitiveWord(offsetof(Primitive, id));
        return file == shader::File::Input ? inputAt(reg, component, placeFor(program().inputs[reg].interpolation))
                                           : Int(0);
    }

    void execute(const shader::Instruction& instruction, Machine& machine) override {
        if (instruction.opcode < Opcode::EvalSnapped || instruction.opcode > Opcode::EvalCentroid)
            return StageEnvironment::execute(instruction, machine);
        const Place place = evaluatedPlace(instruction, machine);
        const shader::Operand& source = instruction.operands[1];
        const Int chosen = machine.index(source.index[0]);
        Int4 values;
        for (uint32_t i = 0; i < shader::kIoRegisters * 4; ++i) {
            const Mask matches = chosen == i / 4;
            if (!matches.is(0) && program().inputs[i / 4].mask)
                values[i % 4] = select(matches, inputAt(i / 4, i % 4, place), values[i % 4]);
        }
        machine.writeSwizzled(instruction, source, values);
    }

    Place placeOfSample(Int sample) {
        const uint32_t samples = key_.rasterizerSamples();
        return samples == 1 ? pixels_.centre : moved(pixels_.centre, samplePosition(builder(), samples, sample));
    }
    /// The line, filtered by a box of one pixel along it and across it.
    Float smoothLineCoverage() {
        const auto distance = [&](uint32_t which) {
            return pixels_.triangles.varying(firstLineDistance(varyings_) + which, pixels_.centre, false);
        };
        return saturate(1.0F - abs(distance(kAcrossLine))) *
               (saturate(distance(kPastStart) + 0.5F) - saturate(distance(kPastEnd) + 0.5F));
    }
    Mask frontFacing() { return pixels_.triangles.primitiveWord(offsetof(Primitive, drawAndFacing)) < 0; }
    Float depthAt(const Place& place) { return pixels_.triangles.depth(place, key_.formats.depth, parameters_); }

private:
    Place evaluatedPlace(const shader::Instruction& instruction, Machine& machine) {
        if (instruction.opcode == Opcode::EvalCentroid) return centroid();
        const Int4 argument = machine.read(instruction, 2, 3);
        if (instruction.opcode == Opcode::EvalSampleIndex) return placeOfSample(argument[0]);
        const auto snapped = [](Int bits) { return toFloat(shiftRightSigned(bits << 28, 28)) * (1 / 16.0F); };
        return moved(pixels_.centre, {snapped(argument[0]), snapped(argument[1])});
    }

    /// A fragment has only the targets' samples, so those of a forced pattern are tested again.
    Mask coversSample(uint32_t sample) {
        if (!key_.coverage.forced) return covers(pixels_.coverage, sample);
        const SampleOffset offset = samplePattern(key_.coverage.pattern)[sample];
        return pixels_.triangles.covers(
            moved(pixels_.centre, {static_cast<float>(offset.x) / 16, static_cast<float>(offset.y) / 16}));
    }

    Int inputCoverage() {
        Int bits = 0;
        if (key_.coverage.forced) {
            for (uint32_t i = 0; i < key_.coverage.pattern; ++i) bits = bits | select(coversSample(i), Int(1U << i), 0);
            return bits;
        }
        for (uint32_t i = 0; i < key_.formats.samples; ++i) bits = bits | ((pixels_.coverage >> i * 3) & (1U << i));
        return sample_ ? bits & splat(Scalar(1) << *sample_) : bits;
    }

    Place centroid() {
        const uint32_t samples = key_.rasterizerSamples();
        if (samples == 1) return pixels_.centre;
        const Mask partial = key_.coverage.forced ? inputCoverage() != (1U << samples) - 1
                                                  : pixels_.coverage != (0x11111111U >> (32 - samples * 4));
        Place offset{0.0F, 0.0F};
        for (uint32_t i = samples; i-- > 0;) {
            const SampleOffset sample = samplePattern(samples)[i];
            const Mask chosen = partial & coversSample(i);
            offset = {select(chosen, static_cast<float>(sample.x) / 16, offset[0]),
                      select(chosen, static_cast<float>(sample.y) / 16, offset[1])};
        }
        return moved(pixels_.centre, offset);
    }

    Place placeFor(Interpolation mode) {
        if (mode == Interpolation::LinearCentroid || mode == Interpolation::NoPerspectiveCentroid) return centroid();
        return mode >= Interpolation::LinearSample && sample_ ? placeOfSample(splat(*sample_)) : pixels_.centre;
    }

    Int inputAt(uint32_t reg, uint32_t component, const Place& place) {
        switch (program().inputs[reg].systemValue[component]) {
        case SystemValue::Position:
            return Int{component < 2 ? place[component] : component == 2 ? depthAt(place) : pixels_.triangles.w(place)};
        case SystemValue::PrimitiveId: return pixels_.triangles.primitiveWord(offsetof(Primitive, id));
        case SystemValue::IsFrontFace: return toInt(frontFacing());
        case SystemValue::SampleIndex: return splat(sample_.value_or(0));
        default: break;
        }
        const auto index = static_cast<uint32_t>(
            std::find(varyings_.sources.begin(), varyings_.sources.begin() + varyings_.count, reg * 4 + component) -
            varyings_.sources.begin());
        if (index == varyings_.count) return 0;
        if (index >= varyings_.firstFlat) return pixels_.triangles.flat(index);
        return Int{pixels_.triangles.varying(index, place, index < varyings_.firstScreenLinear)};
    }

    const PixelKey& key_;
    const Parameters& parameters_;
    const PixelVector& pixels_;
    std::optional<Scalar> sample_;
    VaryingLayout varyings_;
};

/// Gives a shader inputs that were interpolated in quads.
class PackedEnvironment final : public StageEnvironment {
public:
    static constexpr uint32_t kPlaneOffset = ~0U; ///< The number of one more value.

    PackedEnvironment(Builder& builder, const BoundShader& shader, Packer& packer)
        : StageEnvironment(builder, shader, builder.load<Pointer>(builder.argument(0) + offsetof(Draw, pixelSlots))),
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
            shade(takeQuads(blocks));
            return !isAtEnd();
        });
    }

    /// Interpolates in quads, and shades only their covered pixels. Returns false if the shader does not allow that.
    bool buildForPixels() {
        Packer packer(builder_);
        builder_.beginLoop();
        packer.forEachPacked([&] { shadePacked(packer); });
        builder_.exitIf(isAtEnd());
        builder_.repeat([&] {
            const PixelVector pixels = takeQuads(false);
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

    void shadePacked(Packer& packer) {
        PackedEnvironment environment(builder_, shader_, packer);
        Machine machine(builder_, shader_.code->program, environment);
        translate(machine, environment);
        const Int offsets = packer.receive(PackedEnvironment::kPlaneOffset);
        for (uint32_t target = 0; target < kColorTargets; ++target) {
            if (!key_.blends[target].writeMask) continue;
            const format::FormatInfo& format = format::info(key_.formats.colors[target]);
            const Int4 words = pack(format, outputsOf(machine, target));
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

    [[nodiscard]] uint32_t allSamples() const { return 0x11111111U >> (32 - key_.formats.samples * 4); }

    /// With `blocks`, each four quads are the quarters of one fragment. A vector of eight takes the last four twice if
    /// it must.
    PixelVector takeQuads(bool blocks) {
        const uint32_t step = (blocks ? 1 : 4) * sizeof(Fragment);
        const Pointer first = next_.get();
        const Pointer second =
            builder_.quads() == 4 ? first : first + choose(first + step >= builder_.argument(2), 0, step);
        next_.set(second + step);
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
        if (key_.coverage.smoothLines)
            machine.cells()[3] = Int{Float{machine.output(0, 3)} * environment.smoothLineCoverage()};
        then([&](const PixelVector& target, Scalar index, Mask lanes) {
            merge(target, environment, machine, index, lanes);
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

    void merge(const PixelVector& pixels, PixelEnvironment& environment, const Machine& machine, Scalar sample,
               Mask lanes) {
        const shader::Usage& usage = shader_.code->usage;
        lanes = lanes & machine.alive();
        if (usage.writesCoverage) lanes = lanes & ((machine.outputCoverage() & splat(Scalar(1) << sample)) > 0);
        if (key_.alphaToCoverage && !usage.writesCoverage)
            lanes = lanes & (Float{machine.output(0, 3)} * static_cast<float>(key_.formats.samples) >=
                             toFloat(splat(sample)) + 0.5F);

        const Scalar samplePlane = sample * kPlaneBytes;
        if (key_.testsLate) {
            const Float depth = usage.writesDepth ? machine.outputDepth()
                                                  : environment.depthAt(environment.placeOfSample(splat(sample)));
            lanes = testDepthStencil(
                key_.lateTest, pixels.tile, parameters_,
                {samplePlane + key_.formats.depthOffset(), key_.formats.wordBytes(),
                 quantizeDepth(depth, key_.formats.depth, parameters_), lanes, environment.frontFacing(),
                 usage.writesStencilReference ? std::optional(machine.outputStencilReference()) : std::nullopt});
            const Pointer count = state_ + offsetof(TileState, samplesPassed);
            builder_.store(count, builder_.load<Scalar>(count, Memory::Mutable) + countBits(builder_.bits(lanes)));
        }
        for (uint32_t target = 0; target < kColorTargets; ++target) {
            if (key_.blends[target].writeMask) writeColor(pixels.tile, machine, target, samplePlane, lanes);
        }
    }

    void writeColor(const TilePixels& tile, const Machine& machine, uint32_t target, Scalar samplePlane, Mask lanes) {
        const format::FormatInfo& format = format::info(key_.formats.colors[target]);
        const auto plane = [&](uint32_t word) {
            return samplePlane + (key_.formats.colorOffset(target) + word * key_.formats.wordBytes());
        };
        BlendInputs inputs{.source = outputsOf(machine, target), .secondSource = outputsOf(machine, 1)};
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
        return std::ranges::count(input.systemValue, SystemValue::Position) > 0;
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

VaryingLayout findVaryings(const shader::Program& program) {
    VaryingLayout layout;
    for (int kind = 0; kind < 3; ++kind) {
        if (kind == 1) layout.firstScreenLinear = layout.count;
        if (kind == 2) layout.firstFlat = layout.count;
        for (uint8_t source = 0; source < shader::kIoRegisters * 4; ++source) {
            const shader::IoRegister& input = program.inputs[source / 4];
            if (input.mask >> source % 4 & 1 && !isGenerated(input.systemValue[source % 4]) &&
                classOf(input.interpolation) == kind)
                layout.sources[layout.count++] = source;
        }
    }
    return layout;
}

void buildPixelKernel(Builder& builder, const BoundShader& shader, const PixelKey& key, Fragments fragments) {
    if (fragments == Fragments::Quads && gainsFromPacking(shader.code->program, key)) {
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
