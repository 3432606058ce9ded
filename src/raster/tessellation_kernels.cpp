#include "raster/tessellation_kernels.h"

#include "raster/projection.h"
#include "raster/record.h"
#include "raster/stage_environment.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using shader::File;
using shader::HullPhase;
using shader::Machine;
using shader::Opcode;
using shader::Program;
using shader::TessellatorDomain;

bool isForControlPoints(const HullPhase& phase) { return phase.kind == Opcode::HsControlPointPhase; }

/// One phase of a hull shader as a program of its own, with the subroutines that follow any phase.
Program programOf(const Program& hull, size_t index) {
    const std::vector<HullPhase>& phases = hull.hullPhases;
    Program program = hull;
    std::vector<shader::Instruction>& code = program.instructions;
    code.clear();
    for (size_t i = 0; i < phases.size(); ++i) {
        const auto first = hull.instructions.begin() + phases[i].marker + 1;
        const auto end =
            i + 1 < phases.size() ? hull.instructions.begin() + phases[i + 1].marker : hull.instructions.end();
        const auto subroutines = std::ranges::find(first, end, Opcode::Label, &shader::Instruction::opcode);
        if (i == index) code.insert(code.begin(), first, subroutines);
        code.insert(code.end(), subroutines, end);
    }
    if (!isForControlPoints(phases[index])) program.outputs = hull.patchConstants;
    return program;
}

/// The system value of a domain's first tessellation factor.
uint32_t firstFactorOf(TessellatorDomain domain) {
    return domain == TessellatorDomain::Quad ? 11 : domain == TessellatorDomain::Triangle ? 17 : 21;
}

/// Runs all phases for a vector of patches.
class HullEnvironment final : public StageEnvironment {
public:
    HullEnvironment(Builder& builder, const BoundShader& shader, const PatchLayout& layout, Scalar first)
        : StageEnvironment(builder, shader, builder.argument(0)), layout_(layout),
          inputs_(layout.input, layout.inputCount, builder.argument(1), builder.argument(2), first),
          patches_(builder.argument(4) + first * layout.bytes()) {}

    Int input(File file, Int vertex, uint32_t reg, uint32_t component) override {
        const uint32_t source = reg * 4 + component;
        switch (file) {
        case File::Input:
        case File::InputControlPoint: return inputs_.read(vertex, source);
        case File::OutputControlPoint: return outputPoint(vertex, source);
        case File::PatchConstant: return constants_[source];
        case File::PrimitiveId: return inputs_.id();
        case File::OutputControlPointId:
        case File::ForkInstanceId:
        case File::JoinInstanceId: return instance_;
        default: return 0;
        }
    }

    void run() {
        const std::vector<HullPhase>& phases = program().hullPhases;
        if (layout_.pointCount > 0) builder().forRange(layout_.pointCount, 1, [&](Scalar i) { runControlPoint(i); });
        for (size_t i = 0; i < phases.size(); ++i) {
            if (!isForControlPoints(phases[i])) runForConstants(programOf(program(), i), phases[i].instanceCount);
        }
        const auto constant = [&](uint32_t source) { return constants_[source]; };
        storeRegisters(builder(), layout_.constants, placesAt(PatchLayout::kConstantsOffset), constant);
        storeRegisters(builder(), factorLayout(), placesAt(0), constant);
    }

private:
    [[nodiscard]] std::function<Pointer(uint32_t)> placesAt(Scalar offset) const {
        return [this, first = patches_ + offset](uint32_t lane) { return first + lane * layout_.bytes(); };
    }

    [[nodiscard]] RecordLayout factorLayout() const {
        RecordLayout factors{std::vector<uint8_t>(std::tuple_size_v<TessellationFactors>)};
        for (uint8_t source = 0; source < shader::kIoRegisters * 4; ++source) {
            const uint32_t index = static_cast<uint32_t>(program().patchConstants[source / 4].systemValue[source % 4]) -
                                   firstFactorOf(program().tessellator.domain);
            if (index < factors.words()) factors.sources[index] = source;
        }
        return factors;
    }

    void runControlPoint(Scalar index) {
        instance_ = splat(index);
        const auto places = placesAt(index * layout_.point.bytes() + layout_.pointsOffset());
        const std::vector<HullPhase>& phases = program().hullPhases;
        const auto phase = std::ranges::find_if(phases, isForControlPoints);
        if (phase == phases.end()) {
            return storeRegisters(builder(), layout_.point, places,
                                  [&](uint32_t source) { return inputs_.read(instance_, source); });
        }
        const Program code = programOf(program(), static_cast<size_t>(phase - phases.begin()));
        Machine machine(builder(), code, *this);
        translate(machine, *this);
        storeRegisters(builder(), layout_.point, places, outputsOf(machine));
    }

    /// The instances are unrolled, which makes the indices of their outputs constants.
    void runForConstants(const Program& code, uint32_t instances) {
        Machine machine(builder(), code, *this);
        std::ranges::copy(constants_, machine.cells().begin());
        for (uint32_t i = 0; i < instances; ++i) {
            instance_ = i;
            translate(machine, *this);
        }
        std::copy_n(machine.cells().begin(), constants_.size(), constants_.begin());
    }

    Int outputPoint(Int vertex, uint32_t source) {
        if (layout_.pointCount == 0) return 0;
        const Int offsets = builder().table([&](uint32_t lane) { return lane * layout_.bytes(); }) +
                            minUnsigned(vertex, layout_.pointCount - 1) * layout_.point.bytes();
        return loadRegister(layout_.point, patches_ + layout_.pointsOffset(), offsets, source, Memory::Mutable);
    }

    const PatchLayout& layout_;
    InputPrimitives inputs_;
    Pointer patches_;
    Int instance_;
    std::array<Int, size_t{shader::kIoRegisters} * 4> constants_;
};

class DomainEnvironment final : public StageEnvironment {
public:
    DomainEnvironment(Builder& builder, const BoundShader& shader, const PatchLayout& layout, Scalar first)
        : StageEnvironment(builder, shader, builder.argument(0)), layout_(layout),
          points_(builder.argument(1) + first * 4), patches_(builder.argument(6)) {
        setRealLanes(builder.table([](uint32_t lane) { return lane % 4; }) <
                     quadField(offsetof(DomainPoints::Quad, pointsLeft)));
    }

    Int input(File file, Int vertex, uint32_t reg, uint32_t component) override {
        const uint32_t source = reg * 4 + component;
        switch (file) {
        case File::DomainPoint: return Int{toFloat(coordinate(component)) * (1.0F / kDomainOne)};
        case File::PrimitiveId: return quadField(offsetof(DomainPoints::Quad, primitiveId));
        case File::PatchConstant: return read(layout_.constants, PatchLayout::kConstantsOffset, source);
        case File::InputControlPoint:
            if (layout_.pointCount == 0) return 0;
            return read(layout_.point,
                        minUnsigned(vertex, layout_.pointCount - 1) * layout_.point.bytes() + layout_.pointsOffset(),
                        source);
        default: return 0;
        }
    }

private:
    [[nodiscard]] Pointer quadAt(uint32_t quad) const {
        return points_ + (offsetof(DomainPoints, quads) + quad * sizeof(DomainPoints::Quad));
    }
    Int quadField(size_t offset) {
        return quadLane(builder().loadQuads([&](uint32_t quad) { return quadAt(quad); }),
                        static_cast<uint32_t>(offset / 4));
    }

    Int coordinate(uint32_t axis) {
        if (axis < 2)
            return builder().load<Int>(points_ + (axis ? offsetof(DomainPoints, v) : offsetof(DomainPoints, u)));
        const bool barycentric = axis == 2 && program().tessellator.domain == TessellatorDomain::Triangle;
        return barycentric ? Int(kDomainOne) - coordinate(0) - coordinate(1) : 0;
    }

    /// From the record that lies `offset` into each lane's patch.
    Int read(const RecordLayout& record, Int offset, uint32_t source) {
        const std::optional<uint32_t> word = record.find(source);
        if (!word || !isUniform(offset))
            return loadRegister(record, patches_, quadField(offsetof(DomainPoints::Quad, patchOffset)) + offset,
                                source);
        const Int rows = builder().loadQuads([&](uint32_t quad) {
            const auto patch = builder().load<Scalar>(quadAt(quad) + offsetof(DomainPoints::Quad, patchOffset));
            return patches_ + patch + lane(offset, 0) + *word / 4 * 16;
        });
        return quadLane(rows, *word % 4);
    }

    const PatchLayout& layout_;
    Pointer points_;
    Pointer patches_;
};

} // namespace

PatchLayout::PatchLayout(const Program& hull, const Program& domain)
    : inputCount(std::max(hull.inputVertexCount, 1U)), pointCount(hull.outputControlPointCount) {
    constants.include(domain.patchConstants);
    point.include(domain.inputs);
    for (const shader::Instruction& instruction : hull.instructions) {
        for (const shader::Operand& operand : instruction.operands) includeRead(hull, operand);
    }
    for (const shader::Operand& operand : hull.relatives) includeRead(hull, operand);

    input.include(hull.inputs);
    if (std::ranges::any_of(hull.hullPhases, isForControlPoints)) return;
    for (const uint8_t source : point.sources) input.include(source / 4U, 1U << source % 4);
}

void PatchLayout::includeRead(const Program& hull, const shader::Operand& operand) {
    if (operand.file != File::OutputControlPoint) return;
    const shader::Index& index = operand.index[1];
    for (const shader::SignatureElement& element : hull.outputSignature) {
        if (element.reg < shader::kIoRegisters && (index.relative >= 0 || element.reg == index.offset))
            point.include(element.reg, element.mask);
    }
}

void buildHullKernel(Builder& builder, const BoundShader& shader, const PatchLayout& layout) {
    const auto count = builder.argument<Scalar>(3);
    builder.forRange(count, builder.lanes(), [&](Scalar first) {
        HullEnvironment environment(builder, shader, layout, first);
        environment.setRealLanes(splat(first) + builder.laneIndex() < splat(count));
        environment.run();
    });
}

void buildDomainKernel(Builder& builder, const BoundShader& shader, const PatchLayout& layout, const VertexForm& form) {
    builder.forRange(builder.argument<Scalar>(2), builder.lanes(), [&](Scalar first) {
        DomainEnvironment environment(builder, shader, layout, first);
        Machine machine(builder, shader.code->program, environment);
        translate(machine, environment);
        storeVertices(machine, form, {builder.argument(5), builder.argument(3), builder.argument(4), first});
    });
}

} // namespace weft::raster
