#include "shader/legacy_tokens.h"

#include "shader/complexity.h"
#include "shader/legacy_variant.h"

#include <algorithm>
#include <bit>

namespace weft::shader::legacy {
namespace {

constexpr uint32_t kParameterBit = 1U << 31;
constexpr uint32_t kMaxLoops = 256; ///< Each takes registers of its own.
constexpr uint32_t kMaxFirstModelInstructions = 128;
constexpr size_t kSurelySimple = 512; ///< Without calls, so few statements cannot be too complex.

void check(bool holds, const char* fault) {
    if (!holds) throw InvalidShader(fault);
}

bool isOneOf(Op op, std::initializer_list<Op> ops) { return std::ranges::contains(ops, op); }

bool isFlow(Op op) {
    using enum Op;
    return isOneOf(op,
                   {Call, Callnz, Loop, Ret, Endloop, Label, Rep, Endrep, If, Ifc, Else, Endif, Break, Breakc, Breakp});
}

/// The instructions of ps_1_x that take their stage from the number of their destination.
bool addressesStage(Op op) {
    using enum Op;
    return (op >= Texbem && op <= Texm3x3vspec) || (op >= Texreg2rgb && op <= Texm3x3) || op == Bem || op == Texcoord;
}

bool samplesStage(Op op) {
    using enum Op;
    return isOneOf(op, {Tex, Texbem, Texbeml, Texreg2ar, Texreg2gb, Texreg2rgb, Texm3x2tex, Texm3x3tex, Texm3x3spec,
                        Texm3x3vspec, Texdp3tex});
}

/// The sources that an instruction reads. Some have more, which only old hardware needed.
size_t sourceCount(Op op, const Shader& shader) {
    using enum Op;
    if (op == Tex || op == Texcoord) return shader.major > 1 ? 2 : shader.minor == 4;
    if (isOneOf(op, {Nop, Phase, Ret, Endloop, Endrep, Else, Endif, Break, Texkill, Texdepth})) return 0;
    if (isOneOf(op, {Mov, Rcp,    Rsq, Exp, Log,  Lit,  Frc,  Call, Label, Sgn,   Abs,
                     Nrm, Sincos, Rep, If,  Mova, Expp, Logp, Dsx,  Dsy,   Breakp}))
        return 1;
    if (matrixRows(op) != 0 || isOneOf(op, {Add,    Sub,  Mul, Dp3, Dp4, Min,    Max,         Slt, Sge,  Dst,
                                            Callnz, Loop, Pow, Crs, Ifc, Breakc, Texm3x3spec, Bem, Setp, Texldl}))
        return 2;
    if (isOneOf(op, {Mad, Lrp, Cnd, Cmp, Dp2add})) return 3;
    if (op == Texldd) return 4;
    check(addressesStage(op) && op != static_cast<Op>(75), "an unknown opcode");
    return 1;
}

class Parser {
public:
    explicit Parser(gsl::span<const uint32_t> tokens) : tokens_(tokens), shader_(parseVersion(next())) {}

    Shader run() {
        for (uint32_t token = next(); static_cast<Op>(token & 0xffff) != Op::End; token = next()) instruction(token);
        check(open_.empty(), "a block is not closed");
        checkCalls();
        findConstants();
        shader_.tokenCount = position_;
        return std::move(shader_);
    }

private:
    uint32_t next() {
        check(position_ < tokens_.size(), "the end token is missing");
        return tokens_[position_++];
    }

    [[nodiscard]] bool isPixel() const { return shader_.stage == Stage::Pixel; }
    [[nodiscard]] bool isFirstPixelModel() const { return isPixel() && shader_.major == 1; }

    Parameter parameter(uint32_t token) {
        check(token & kParameterBit, "an operand is missing");
        Parameter result = parseRegister(token);
        check(result.index < registerCount(shader_, result.file), "a register is out of range");
        shader_.needsSoftwareProcessing |= result.file == Register::Constant && result.index >= kHardwareConstants;
        if (!(token >> 13 & 1)) return result;

        const uint32_t address = shader_.major > 1 ? next() : static_cast<uint32_t>(Register::Address) << 28;
        const Register base = parseRegister(address).file;
        check(base == Register::Loop || (base == Register::Address && !isPixel()), "an index is neither a0 nor aL");
        check(result.file == Register::Constant || result.file == Register::Input || result.file == Register::Output,
              "a register cannot be indexed");
        result.relativeTo = base;
        result.relativeComponent = base == Register::Loop ? 0 : address >> 16 & 3;
        return result;
    }

    Parameter target() {
        const uint32_t token = next();
        Parameter result = parameter(token);
        result.mask = token >> 16 & 15;
        result.saturate = token >> 20 & 1;
        result.centroid = token >> 22 & 1;
        result.shift = static_cast<int8_t>(static_cast<int32_t>(token << 4) >> 28);
        return result;
    }

    Parameter source() {
        const uint32_t token = next();
        Parameter result = parameter(token);
        for (uint32_t i = 0; i < 4; ++i) result.swizzle[i] = token >> (16 + i * 2) & 3;
        result.modifier = static_cast<Modifier>(token >> 24 & 15);
        check(result.modifier <= Modifier::Not, "an unknown source modifier");
        return result;
    }

    template <class Element>
    std::array<Element, 4> vector() {
        return std::bit_cast<std::array<Element, 4>>(std::array{next(), next(), next(), next()});
    }

    void definition(Op op) {
        const Parameter defined = target();
        check(defined.file == (op == Op::Def    ? Register::Constant
                               : op == Op::Defi ? Register::Integer
                                                : Register::Boolean),
              "a definition of the wrong kind of register");
        if (op == Op::Def) shader_.floats[defined.index] = vector<float>();
        if (op == Op::Defi) shader_.integers[defined.index] = vector<int32_t>();
        if (op == Op::Defb) shader_.booleans[defined.index] = next() != 0;
    }

    void declaration() {
        const uint32_t token = next();
        Declaration result{{static_cast<Meaning>(token & 15), token >> 16}, target()};
        const Register file = result.target.file;
        check(shader_.inputs.size() + shader_.outputs.size() < kVaryings * 8, "too many declarations");
        if (file == Register::Output) {
            shader_.writesPointSize |= result.semantic == Meaning::PointSize;
            shader_.outputs.push_back(result);
        } else if (file == Register::Input || (file == Register::Texture && isPixel())) {
            if (isPixel() && shader_.major < 3)
                result.semantic = {file == Register::Input ? Meaning::Color : Meaning::Texcoord, result.target.index};
            check(!isPixel() || result.semantic != Meaning::Position, "a pixel shader cannot read POSITION0");
            shader_.inputs.push_back(result);
        }
    }

    void instruction(uint32_t token) {
        const auto op = static_cast<Op>(token & 0xffff);
        if (op == Op::Comment) {
            position_ += token >> 16 & 0x7fff;
        } else if (op == Op::Dcl) {
            declaration();
        } else if (op == Op::Def || op == Op::Defi || op == Op::Defb) {
            definition(op);
        } else {
            statement(op, token);
        }
    }

    void statement(Op op, uint32_t token) {
        const size_t needed = sourceCount(op, shader_);
        Statement result{.op = op,
                         .control = static_cast<uint8_t>(token >> 16),
                         .coissued = isFirstPixelModel() && (token >> 30 & 1) != 0};
        const bool hasTarget = !isFlow(op) && op != Op::Nop && op != Op::Phase;
        if (hasTarget) result.target = target();
        if (shader_.major > 1 && (token >> 28 & 1)) result.predicate = source();
        while (position_ < tokens_.size() && (tokens_[position_] & kParameterBit)) {
            check(result.sources.size() < 4, "too many operands");
            result.sources.push_back(source());
        }
        check(result.sources.size() >= needed, "an operand is missing");
        result.sources.resize(needed);

        if (hasTarget) checkOperands(result);
        if (isFlow(op)) checkFlow(result);
        check(shader_.statements.size() < (isFirstPixelModel() ? kMaxFirstModelInstructions : kMaxInstructions),
              "too many instructions");
        if (hasTarget || isFlow(op)) shader_.statements.push_back(std::move(result));
    }

    void checkOperands(const Statement& statement) {
        using enum Register;
        const Op op = statement.op;
        const Parameter& target = statement.target;
        const bool firstModel = isFirstPixelModel();
        check(firstModel || !(addressesStage(op) || op == Op::Texdepth), "an instruction needs ps_1_x");
        check(isPixel() || !isOneOf(op, {Op::Tex, Op::Texkill, Op::Texldd, Op::Dsx, Op::Dsy}),
              "an instruction needs a pixel shader");
        check(target.file == Temp || target.file == Address || target.file == Predicate ||
                  (target.file >= RasterizerOutput && target.file <= DepthOutput && target.file != Integer) ||
                  (op == Op::Texkill && (target.file == Input || target.file == Constant)),
              "a register cannot be written");
        shader_.writesPointSize |= target.file == RasterizerOutput && target.index == 2;

        if (firstModel && (addressesStage(op) || op == Op::Tex)) {
            check(target.index < 6, "a texture stage is out of range");
            if (samplesStage(op)) shader_.samplers |= 1U << target.index;
        } else if (isOneOf(op, {Op::Tex, Op::Texldl, Op::Texldd})) {
            check(statement.sources[1].file == Sampler, "a sampler is missing");
            shader_.samplers |= 1U << statement.sources[1].index;
        }
        if (const uint32_t rows = matrixRows(op)) {
            const Parameter& matrix = statement.sources[1];
            check(matrix.index + rows <= registerCount(shader_, matrix.file), "a matrix is out of range");
        }
    }

    void close(std::initializer_list<Op> openers) {
        check(!open_.empty() && isOneOf(open_.back(), openers), "blocks do not nest");
        open_.pop_back();
    }

    void checkFlow(const Statement& statement) {
        using enum Op;
        const Op op = statement.op;
        check(shader_.major > 1, "shader model 1 has no flow control");
        check(!returned_ || op == Label, "code follows a ret");
        if (op == Endloop) close({Loop});
        if (op == Endrep) close({Rep});
        if (op == Else) close({If, Ifc});
        if (op == Endif) close({If, Ifc, Else});
        if (isOneOf(op, {Loop, Rep, If, Ifc, Else})) open_.push_back(op);
        check(open_.size() < kMaxNesting, "blocks nest too deeply");
        if (op == Loop || op == Rep) {
            check(statement.sources.back().file == Register::Integer, "a loop's count is not an i#");
            check(++loops_ <= kMaxLoops, "too many loops");
        }
        if (isOneOf(op, {Break, Breakc, Breakp}))
            check(std::ranges::any_of(open_, [](Op block) { return block == Loop || block == Rep; }),
                  "a break is outside any loop");
        if (isOneOf(op, {Call, Callnz, Label}))
            check(statement.sources[0].file == Register::Label, "a label is missing");
        if (op == Ret) check(open_.empty(), "a ret is inside a block");
        if (op == Label) check(returned_, "a label does not follow a ret");
        returned_ = op == Ret;
    }

    /// Calls are inlined, so their depth and the length that results are bounded.
    void checkCalls() const {
        struct Cost {
            uint32_t length = 0;
            uint32_t depth = 0;
        };
        std::map<uint32_t, Cost> subroutines;
        Cost cost;
        std::for_each(shader_.statements.rbegin(), shader_.statements.rend(), [&](const Statement& statement) {
            ++cost.length;
            if (statement.op == Op::Label) {
                check(subroutines.emplace(statement.sources[0].index, cost).second, "a label is defined twice");
                cost = {};
            } else if (statement.op == Op::Call || statement.op == Op::Callnz) {
                const auto callee = subroutines.find(statement.sources[0].index);
                check(callee != subroutines.end(), "a call does not go to a later label");
                cost = {cost.length + callee->second.length, std::max(cost.depth, callee->second.depth + 1)};
                check(cost.length <= kMaxInstructions * 2 && cost.depth < kMaxCallDepth, "calls nest too deeply");
            }
        });
    }

    void findConstants() {
        uint32_t first = kSoftwareConstants;
        const auto note = [&](const Parameter& read, uint32_t count) {
            if (read.file != Register::Constant) return;
            shader_.indexesConstants |= read.relativeTo.has_value();
            for (uint32_t index = read.index; index < read.index + count; ++index) {
                if (shader_.floats.contains(index)) continue;
                first = std::min(first, index);
                shader_.constantEnd = std::max(shader_.constantEnd, index + 1);
            }
        };
        for (const Statement& statement : shader_.statements) {
            note(statement.target, 1);
            for (size_t i = 0; i < statement.sources.size(); ++i)
                note(statement.sources[i], i == 1 ? std::max(matrixRows(statement.op), 1U) : 1);
        }
        shader_.firstConstant = shader_.indexesConstants ? 0 : std::min(first, shader_.constantEnd);
    }

    gsl::span<const uint32_t> tokens_;
    size_t position_ = 0;
    Shader shader_;
    std::vector<Op> open_;
    uint32_t loops_ = 0;
    bool returned_ = false;
};

} // namespace

uint32_t matrixRows(Op op) {
    if (op == Op::M4x4 || op == Op::M3x4) return 4;
    if (op == Op::M4x3 || op == Op::M3x3) return 3;
    return op == Op::M3x2 ? 2 : 0;
}

uint32_t registerCount(const Shader& shader, Register file) {
    const bool pixel = shader.stage == Stage::Pixel;
    const bool third = shader.major == 3;
    const bool branches = shader.major > 1 && (!pixel || third || shader.minor != 0);
    switch (file) {
    case Register::Temp: return kTemps;
    case Register::Input: return !pixel ? kVaryings : third ? 10 : 2;
    case Register::Constant: return !pixel ? kSoftwareConstants : third ? kPixelConstants : shader.major == 2 ? 32 : 8;
    case Register::Address: return !pixel ? 1 : third ? 0 : 8;
    case Register::RasterizerOutput: return pixel || third ? 0 : 3;
    case Register::ColorVarying: return pixel || third ? 0 : 2;
    case Register::Output: return pixel ? 0 : third ? kVaryings : 8;
    case Register::Integer:
    case Register::Boolean: return branches ? kFlowConstants : 0;
    case Register::ColorOutput: return pixel ? kColorOutputs : 0;
    case Register::DepthOutput: return pixel;
    case Register::Sampler: return pixel ? kPixelSamplers : kVertexSamplers;
    case Register::Loop:
    case Register::Predicate: return branches;
    case Register::Miscellaneous: return pixel && third ? 2 : 0;
    case Register::Label: return branches ? 2048 : 0;
    default: return 0;
    }
}

Parameter parseRegister(uint32_t token) {
    Parameter result{.file = static_cast<Register>((token >> 28 & 7) | (token >> 8 & 0x18)),
                     .index = static_cast<uint16_t>(token & 0x7ff)};
    if (result.file >= Register::Constant2 && result.file <= Register::Constant4) {
        result.index += 2048 * (1 + static_cast<int>(result.file) - static_cast<int>(Register::Constant2));
        result.file = Register::Constant;
    }
    return result;
}

Shader parseVersion(uint32_t token) {
    const bool pixel = token >> 16 == 0xffff;
    Shader shader{.stage = pixel ? Stage::Pixel : Stage::Vertex,
                  .major = static_cast<uint8_t>(token >> 8),
                  .minor = static_cast<uint8_t>(token)};
    check((pixel || token >> 16 == 0xfffe) && shader.major >= 1 && shader.major <= 3, "an unknown shader version");
    return shader;
}

Shader parse(gsl::span<const uint32_t> tokens) {
    Shader shader = Parser(tokens).run();
    if (shader.statements.size() <= kSurelySimple &&
        !std::ranges::contains(shader.statements, Op::Label, &Statement::op))
        return shader;
    // The state that a draw specialises it on adds little.
    PixelKey pixelKey;
    VertexKey vertexKey{.extras = extraVaryingsOf({.major = shader.major, .inputs = shader.outputs}),
                        .forThirdModel = shader.major == 3};
    pixelKey.samplers.fill({Dimension::Texture2D});
    vertexKey.samplers.fill({Dimension::Texture2D});
    checkComplexity(shader.stage == Stage::Pixel ? pixelProgram(shader, pixelKey)
                                                 : vertexProgram(shader, vertexKey, {}));
    return shader;
}

} // namespace weft::shader::legacy
