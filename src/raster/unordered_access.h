#pragma once

#include "jit/scatter.h"
#include "raster/texture.h"
#include "shader/machine.h"

#include <optional>

namespace weft::raster {

/// Generates the accesses that a shader makes by address: to a raw or structured buffer, to a typed unordered-access
/// view, or to a register of shared memory. Out of range, a load gives zero and a store does nothing.
class RandomAccess {
public:
    /// A t# or a u# that is bound. `counter` is the address of a u#'s hidden counter.
    RandomAccess(shader::Machine& machine, const Texture& view, const shader::ResourceDeclaration& declared,
                 std::optional<jit::Pointer> counter);
    /// A g#.
    RandomAccess(shader::Machine& machine, jit::Pointer start, const shader::SharedMemory& declared);

    static bool handles(shader::Opcode opcode);
    /// Only the lanes in `enabled` change memory. Returns what the instruction loads, before the resource's swizzle.
    jit::Int4 execute(const shader::Instruction& instruction, jit::Mask enabled);

private:
    /// Where the words of an access are. The offsets are safe to read even where they are not `inside`.
    struct Located {
        jit::Places places;
        std::array<jit::Mask, 4> inside;
    };

    [[nodiscard]] Located locateWords(jit::Int element, jit::Int byteOffset) const;
    [[nodiscard]] Located locateTexel(const jit::Int4& coordinates) const;
    Located locateBySources(const shader::Instruction& instruction, uint32_t firstWord = 0);
    jit::Int4 loadWords(const shader::Instruction& instruction);
    void storeWords(const shader::Instruction& instruction, jit::Mask enabled);
    void storeTexel(const shader::Instruction& instruction, jit::Mask enabled);
    jit::Int update(const shader::Instruction& instruction, jit::Mask enabled);
    jit::Int count(int32_t step, jit::Mask enabled);

    shader::Machine& machine_;
    std::optional<Texture> view_; ///< None for shared memory.
    std::optional<jit::Pointer> counter_;
    jit::Pointer start_;
    jit::Int bytes_; ///< In a buffer or in shared memory.
    uint32_t stride_ = 0;
    bool typed_ = false;
    bool inCompute_;
    jit::Memory memory_ = jit::Memory::Mutable;
};

} // namespace weft::raster
