#include "raster/pixel_environment.h"

#include "jit/maths.h"
#include "raster/outline.h"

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

/// The position of each kind of interpolation in a VaryingLayout.
int classOf(Interpolation mode) {
    if (mode <= Interpolation::Constant) return 2;
    return mode == Interpolation::Linear || mode == Interpolation::LinearCentroid || mode == Interpolation::LinearSample
               ? 0
               : 1;
}

Place moved(const Place& place, const Place& offset) {
    return {offset[0].is(0) ? place[0] : place[0] + offset[0], offset[1].is(0) ? place[1] : place[1] + offset[1]};
}

} // namespace

Mask covers(Int coverage, Scalar sample) { return (coverage & splat(Scalar(1) << sample * 4)) > 0; }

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

PixelEnvironment::PixelEnvironment(Builder& builder, const BoundShader& shader, const PixelKey& key,
                                   const Parameters& parameters, const PixelVector& pixels,
                                   std::optional<Scalar> sample)
    : StageEnvironment(builder, shader, builder.load<Pointer>(builder.argument(0) + offsetof(Draw, pixelSlots)),
                       key.rasterizerSamples()),
      key_(key), parameters_(parameters), pixels_(pixels), sample_(sample), varyings_(findVaryings(program())) {
    // Made here, so that they serve every branch of the shader, and each read costs the compiler nothing.
    for (uint32_t i = 0; i < inputs_.size(); ++i) {
        const shader::IoRegister& declared = program().inputs[i / 4];
        if (declared.mask >> i % 4 & 1) inputs_[i] = inputAt(i / 4, i % 4, placeFor(declared.interpolation));
    }
}

Int PixelEnvironment::input(shader::File file, Int /*vertex*/, uint32_t reg, uint32_t component) {
    if (file == shader::File::InputCoverage) return inputCoverage();
    if (file == shader::File::PrimitiveId) return pixels_.triangles.primitiveWord(offsetof(Primitive, id));
    return file == shader::File::Input ? inputs_[reg * 4 + component] : Int(0);
}

void PixelEnvironment::execute(const shader::Instruction& instruction, Machine& machine) {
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

Place PixelEnvironment::placeOfSample(Int sample) {
    const uint32_t samples = key_.rasterizerSamples();
    return samples == 1 ? pixels_.centre : moved(pixels_.centre, samplePosition(builder(), samples, sample));
}

Float PixelEnvironment::smoothLineCoverage() {
    const auto distance = [&](uint32_t which) {
        return pixels_.triangles.varying(firstLineDistance(varyings_) + which, pixels_.centre, false);
    };
    return saturate(1.0F - abs(distance(kAcrossLine))) *
           (saturate(distance(kPastStart) + 0.5F) - saturate(distance(kPastEnd) + 0.5F));
}

Mask PixelEnvironment::frontFacing() { return pixels_.triangles.primitiveWord(offsetof(Primitive, drawAndFacing)) < 0; }

Float PixelEnvironment::depthAt(const Place& place) {
    return pixels_.triangles.depth(place, key_.formats.depth, parameters_);
}

Neighbours PixelEnvironment::neighboursAt(const Int4& coordinates) {
    // Equal expressions are one node, so this finds the loads at the pixel's own position.
    const auto isOwn = [&](size_t axis) {
        const Float centre = pixels_.centre[axis];
        return coordinates[axis].isSame(toSigned(centre)) || coordinates[axis].isSame(toUnsigned(centre));
    };
    return isOwn(0) && isOwn(1) ? Neighbours::InPairs : Neighbours::Anywhere;
}

Place PixelEnvironment::evaluatedPlace(const shader::Instruction& instruction, Machine& machine) {
    if (instruction.opcode == Opcode::EvalCentroid) return centroid();
    const Int4 argument = machine.read(instruction, 2, 3);
    if (instruction.opcode == Opcode::EvalSampleIndex) return placeOfSample(argument[0]);
    const auto snapped = [](Int bits) { return toFloat(shiftRightSigned(bits << 28, 28)) * (1 / 16.0F); };
    return moved(pixels_.centre, {snapped(argument[0]), snapped(argument[1])});
}

// A fragment has only the targets' samples, so those of a forced pattern are tested again.
Mask PixelEnvironment::coversSample(uint32_t sample) {
    if (!key_.coverage.forced) return covers(pixels_.coverage, sample);
    const SampleOffset offset = samplePattern(key_.coverage.pattern)[sample];
    return pixels_.triangles.covers(
        moved(pixels_.centre, {static_cast<float>(offset.x) / 16, static_cast<float>(offset.y) / 16}));
}

Int PixelEnvironment::inputCoverage() {
    Int bits = 0;
    if (key_.coverage.forced) {
        for (uint32_t i = 0; i < key_.coverage.pattern; ++i) bits = bits | select(coversSample(i), Int(1U << i), 0);
        return bits;
    }
    for (uint32_t i = 0; i < key_.formats.samples; ++i) bits = bits | ((pixels_.coverage >> i * 3) & (1U << i));
    return sample_ ? bits & splat(Scalar(1) << *sample_) : bits;
}

Place PixelEnvironment::centroid() {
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

Place PixelEnvironment::placeFor(Interpolation mode) {
    if (mode == Interpolation::LinearCentroid || mode == Interpolation::NoPerspectiveCentroid) return centroid();
    return mode >= Interpolation::LinearSample && sample_ ? placeOfSample(splat(*sample_)) : pixels_.centre;
}

Int PixelEnvironment::inputAt(uint32_t reg, uint32_t component, const Place& place) {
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

} // namespace weft::raster
