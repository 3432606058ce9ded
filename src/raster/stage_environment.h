#pragma once

#include "raster/bindings.h"
#include "raster/sampler.h"
#include "raster/unordered_access.h"
#include "shader/machine.h"

namespace weft::raster {

/// The position of a sample from its pixel's centre, or zeros if there is no such sample.
std::array<jit::Float, 2> samplePosition(jit::Builder& builder, jit::Int samples, jit::Int index);

/// Whether a loop's rounds are so short that each mostly waits for the one before. More lanes then keep the CPU busy.
bool hasTightLoop(const shader::Program& program);

/// What all stages give their shaders alike: constant buffers, textures, samplers and unordered-access views.
class StageEnvironment : public shader::Environment {
public:
    /// `slots` points to the stage's array of Slot.
    StageEnvironment(jit::Builder& builder, const BoundShader& shader, jit::Pointer slots,
                     uint32_t rasterizerSamples = 1);

    jit::Int4 constant(uint32_t slot, jit::Int index) override;
    void execute(const shader::Instruction& instruction, shader::Machine& machine) override;
    /// Only these lanes change memory. The others are helpers, or fill up the vector.
    void setRealLanes(jit::Mask lanes) { realLanes_ = lanes; }

protected:
    void setPacker(jit::Packer& packer) { packer_ = &packer; }
    [[nodiscard]] jit::Builder& builder() const { return builder_; }
    [[nodiscard]] const shader::Program& program() const { return shader_.code->program; }

private:
    /// Where the registers of shared memory lie one after another, in the one stage that has them.
    virtual jit::Pointer sharedMemory() { return {}; }

    /// What is known of the texels at these coordinates, within one level and layer.
    virtual Neighbours neighboursAt(const jit::Int4& coordinates);

    [[nodiscard]] const shader::Usage& usage() const { return shader_.code->usage; }
    [[nodiscard]] jit::Pointer slotAt(size_t position) const { return slots_ + position * sizeof(Slot); }
    [[nodiscard]] const shader::ResourceDeclaration& declarationOf(const shader::Operand& operand) const;
    [[nodiscard]] jit::Pointer slotOf(const shader::Operand& operand) const;
    Texture texture(const shader::Operand& operand);
    std::optional<RandomAccess> randomAccess(const shader::Operand& operand, shader::Machine& machine);
    void fence();
    BoundSampler sampler(const shader::Operand& operand);
    jit::Int4 filtered(const shader::Instruction& instruction, shader::Machine& machine, const Texture& source,
                       size_t resource);
    jit::Int4 unfiltered(const shader::Instruction& instruction, shader::Machine& machine, const Texture& source);
    jit::Int4 sampleQuery(const shader::Instruction& instruction, shader::Machine& machine, jit::Int samples);

    jit::Builder& builder_;
    const BoundShader& shader_;
    jit::Pointer slots_;
    uint32_t rasterizerSamples_;
    jit::Mask realLanes_ = true;
    jit::Packer* packer_ = nullptr;
};

} // namespace weft::raster
