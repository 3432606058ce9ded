#pragma once

#include "raster/bindings.h"
#include "raster/sampler.h"
#include "shader/machine.h"

namespace weft::raster {

/// The position of a sample from its pixel's centre, or zeros if there is no such sample.
std::array<jit::Float, 2> samplePosition(jit::Builder& builder, jit::Int samples, jit::Int index);

/// What all stages give their shaders alike: constant buffers, textures and samplers.
class StageEnvironment : public shader::Environment {
public:
    /// `slots` points to the stage's array of Slot.
    StageEnvironment(jit::Builder& builder, const BoundShader& shader, jit::Pointer slots,
                     uint32_t rasterizerSamples = 1);

    jit::Int4 constant(uint32_t slot, jit::Int index) override;
    void execute(const shader::Instruction& instruction, shader::Machine& machine) override;

protected:
    [[nodiscard]] jit::Builder& builder() const { return builder_; }
    [[nodiscard]] const shader::Program& program() const { return shader_.code->program; }

private:
    [[nodiscard]] const shader::Usage& usage() const { return shader_.code->usage; }
    [[nodiscard]] jit::Pointer slotAt(size_t position) const { return slots_ + position * sizeof(Slot); }
    Texture texture(const shader::Operand& operand);
    BoundSampler sampler(const shader::Operand& operand);
    jit::Int4 filtered(const shader::Instruction& instruction, shader::Machine& machine, const Texture& source,
                       size_t resource);
    jit::Int4 unfiltered(const shader::Instruction& instruction, shader::Machine& machine, const Texture& source);
    jit::Int4 sampleQuery(const shader::Instruction& instruction, shader::Machine& machine, jit::Int samples);

    jit::Builder& builder_;
    const BoundShader& shader_;
    jit::Pointer slots_;
    uint32_t rasterizerSamples_;
};

} // namespace weft::raster
