#pragma once

#include "shader/legacy_tokens.h"
#include "support/seeds.h"

#include <bit>
#include <initializer_list>

/// Writes the tokens of shader models 1 to 3.
namespace weft::test::tokens {

using shader::legacy::Meaning;
using shader::legacy::Op;
using shader::legacy::Register;

struct Reg {
    Register file;
    uint32_t index = 0;
    uint32_t mask = 0xf;
    uint32_t swizzle = 0xe4;
    uint32_t modifier = 0;
    std::optional<Register> relativeTo;

    /// As a destination, the components in `bits`.
    [[nodiscard]] Reg masked(uint32_t bits) const { return {file, index, bits}; }
    /// As a source, one component.
    Reg operator[](uint32_t component) const { return {file, index, mask, component * 0x55, modifier, relativeTo}; }
    Reg operator-() const { return {file, index, mask, swizzle, 1, relativeTo}; }
    [[nodiscard]] Reg plus(Register address) const { return {file, index, mask, swizzle, modifier, address}; }
    [[nodiscard]] uint32_t token() const {
        const auto type = static_cast<uint32_t>(file);
        return 1U << 31 | (type & 7) << 28 | (type & 0x18) << 8 | (relativeTo ? 1U << 13 : 0) | index;
    }
};

inline Reg r(uint32_t index) { return {Register::Temp, index}; }
inline Reg v(uint32_t index) { return {Register::Input, index}; }
inline Reg c(uint32_t index) { return {Register::Constant, index}; }
inline Reg t(uint32_t index) { return {Register::Texture, index}; }
inline Reg o(uint32_t index) { return {Register::Output, index}; }
inline Reg s(uint32_t index) { return {Register::Sampler, index}; }
inline Reg label(uint32_t index) { return {Register::Label, index}; }
inline const Reg kColor{Register::ColorOutput};
inline const Reg kPosition{Register::RasterizerOutput};
inline const Reg kDiffuse{Register::ColorVarying};
inline const Reg kAddress{Register::Address};

class Assembler {
public:
    static Assembler pixel(uint32_t major, uint32_t minor = 0) { return Assembler(0xffff0000 | major << 8 | minor); }
    static Assembler vertex(uint32_t major, uint32_t minor = 0) { return Assembler(0xfffe0000 | major << 8 | minor); }

    /// `extra` is put into the instruction's token.
    Assembler& add(Op op, const Reg& target, std::initializer_list<Reg> sources = {}, uint32_t extra = 0) {
        return emit(op, {target.token() | target.mask << 16}, sources, extra);
    }
    Assembler& flow(Op op, std::initializer_list<Reg> sources = {}, uint32_t extra = 0) {
        return emit(op, {}, sources, extra);
    }
    Assembler& declare(const Reg& target, Meaning meaning = {}, uint32_t index = 0) {
        return emit(Op::Dcl,
                    {1U << 31 | static_cast<uint32_t>(meaning) | index << 16, target.token() | target.mask << 16});
    }
    template <class Number>
    Assembler& define(const Reg& target, Number x, Number y, Number z, Number w) {
        const auto bits = [](Number value) { return std::bit_cast<uint32_t>(value); };
        return emit(std::is_integral_v<Number> ? Op::Defi : Op::Def,
                    {target.token() | 0xf0000, bits(x), bits(y), bits(z), bits(w)});
    }
    [[nodiscard]] std::vector<uint32_t> end() const {
        std::vector<uint32_t> result = tokens_;
        result.push_back(static_cast<uint32_t>(Op::End));
        keepAsSeed("legacy", gsl::as_bytes(gsl::span(result)));
        return result;
    }

private:
    explicit Assembler(uint32_t version) : tokens_{version} {}

    Assembler& emit(Op op, std::vector<uint32_t> operands, std::initializer_list<Reg> sources = {},
                    uint32_t extra = 0) {
        const bool firstModel = (tokens_[0] >> 8 & 0xff) == 1;
        for (const Reg& source : sources) {
            operands.push_back(source.token() | source.swizzle << 16 | source.modifier << 24);
            if (source.relativeTo && !firstModel) operands.push_back(Reg{*source.relativeTo}.token());
        }
        tokens_.push_back(static_cast<uint32_t>(op) | extra |
                          (firstModel ? 0 : static_cast<uint32_t>(operands.size()) << 24));
        for (const uint32_t operand : operands) tokens_.push_back(operand);
        return *this;
    }

    std::vector<uint32_t> tokens_;
};

} // namespace weft::test::tokens
