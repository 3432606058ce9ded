#include "shader/legacy_stages.h"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cmath>
#include <utility>

namespace weft::shader::legacy {
namespace {

/// Direct3D 9 multiplies anything by zero to give zero. That takes two more operations than IEEE's product, so it is
/// done only for factors that may be infinite: those that come from rcp, rsq, log, exp or pow, or were defined so.
class Infinities {
public:
    explicit Infinities(const Shader& shader) : shader_(shader) {
        for (const Statement& statement : shader.statements) {
            if (makesThem(statement)) mark(everMade_, statement.target, true);
        }
    }

    [[nodiscard]] bool in(const Parameter& source, uint8_t places) const {
        for (uint32_t i = 0; i < 4; ++i) {
            if ((places >> i & 1) && in(source.file, source.index, source.swizzle[i])) return true;
        }
        return false;
    }

    void after(const Statement& statement) {
        using enum Op;
        switch (statement.op) {
        case Loop:
        case Rep: current_ |= everMade_; [[fallthrough]];
        case If:
        case Ifc: entries_.push_back(current_); return;
        case Else: current_ = entries_.back() |= current_; return;
        case Endif:
        case Endloop:
        case Endrep: current_ |= entries_.back(); return entries_.pop_back();
        case Call:
        case Callnz:
        case Label: current_ |= everMade_; return;
        case Texkill: return;
        default: break;
        }
        const bool infinite = makesThem(statement) || passesThem(statement);
        if (infinite || !statement.predicate) mark(current_, statement.target, infinite);
    }

private:
    using Components = std::bitset<size_t{kTemps} * 4>;

    static bool makesThem(const Statement& statement) {
        using enum Op;
        const Op op = statement.op;
        return op == Rcp || op == Rsq || op == Log || op == Logp || op == Exp || op == Expp || op == Pow;
    }

    [[nodiscard]] bool passesThem(const Statement& statement) const {
        using enum Op;
        const Op op = statement.op;
        if (op == Slt || op == Sge || op == Sgn || op == Frc || op == Sincos || op == Nrm || op == Tex ||
            op == Texldl || op == Texldd)
            return false;
        const bool mixes = op == Dp3 || op == Dp4 || op == Dp2add || op == Crs || op == Lit || matrixRows(op) != 0;
        return std::ranges::any_of(statement.sources, [&](const Parameter& source) {
            return in(source, op == Dp3 ? kXyz : mixes ? kXyzw : statement.target.mask);
        });
    }

    static void mark(Components& components, const Parameter& target, bool infinite) {
        for (uint32_t i = 0; i < 4 && target.file == Register::Temp; ++i) {
            if (target.mask >> i & 1) components[target.index * 4 + i] = infinite && !target.saturate;
        }
    }

    [[nodiscard]] bool in(Register file, uint32_t index, uint32_t component) const {
        if (file == Register::Temp) return current_[index * 4 + component];
        const auto defined = shader_.floats.find(index);
        return file == Register::Constant && defined != shader_.floats.end() &&
               !std::isfinite(defined->second[component]);
    }

    const Shader& shader_;
    Components everMade_;
    Components current_;
    std::vector<Components> entries_; ///< Of the open blocks.
};

Vec modified(const Vec& value, Modifier modifier) {
    using enum Modifier;
    switch (modifier) {
    case Negate: return -value;
    case Bias: return value - 0.5F;
    case NegatedBias: return -value + 0.5F;
    case Sign: return mad(value, 2.0F, -1.0F);
    case NegatedSign: return mad(value, -2.0F, 1.0F);
    case Complement: return -value + 1.0F;
    case Double: return value + value;
    case NegatedDouble: return -(value + value);
    case DivideByZ: return value / value[2];
    case DivideByW: return value / value[3];
    case Absolute: return abs(value);
    case NegatedAbsolute: return -abs(value);
    case Not: return ~value;
    default: return value;
    }
}

Comparison comparisonOf(const Statement& statement) {
    using enum Comparison;
    constexpr std::array kByControl{Never, Greater, Equal, GreaterEqual, Less, NotEqual, LessEqual, Always};
    return kByControl[statement.control & 7];
}

/// The instructions that both stages have.
class Translator {
public:
    Translator(const Shader& shader, StageWriter& writer, gsl::span<const SamplerKey> samplers)
        : shader_(shader), writer_(writer), samplers_(samplers), infinities_(shader) {}
    virtual ~Translator() = default;

    Program run() {
        // Every register gets its first value before any branch.
        for (const Statement& statement : shader_.statements) {
            if (statement.target.mask != 0) variable(statement.target.file, statement.target.index);
            for (uint32_t i = 0; statement.target.relativeTo && i < kVaryings; ++i) variable(Register::Output, i);
        }
        variable(Register::Loop, 0);

        bool inMain = true;
        for (size_t i = 0; i < shader_.statements.size(); ++i) {
            const Statement& statement = shader_.statements[i];
            writer_.recycle();
            if (statement.op == Op::Ret && std::exchange(inMain, false)) end();
            if (statement.target.mask == 0) {
                flow(statement);
            } else if (i + 1 < shader_.statements.size() && shader_.statements[i + 1].coissued) {
                // Both halves of a pair read before either writes.
                const std::optional<Vec> first = evaluate(statement);
                const std::optional<Vec> kept = first ? std::optional(compute(Opcode::Mov, {*first})) : std::nullopt;
                execute(shader_.statements[++i]);
                if (kept) write(statement, *kept);
            } else {
                execute(statement);
            }
            infinities_.after(statement);
        }
        if (inMain) end();
        return writer_.finish();
    }

protected:
    /// Writes the stage's outputs.
    virtual void end() = 0;
    /// The value of a register that no instruction has written.
    virtual Vec initial(Register file, uint32_t index) = 0;
    /// The result of an instruction that only one stage has, if it has one.
    virtual std::optional<Vec> special(const Statement& statement) = 0;

    [[nodiscard]] const Shader& shader() const { return shader_; }
    [[nodiscard]] bool isWritten(Register file, uint32_t index) const { return variables_.contains({file, index}); }

    Vec value(Register file, uint32_t index) {
        if (file == Register::Constant) return floatConstant(index);
        if (file == Register::Integer) {
            const auto defined = shader_.integers.find(index);
            if (defined == shader_.integers.end())
                return writer_.field(kFlowSlot, offsetof(FlowConstants, integers), index);
            Vec result = writer_.literal({});
            result.operand.immediate = std::bit_cast<std::array<uint32_t, 4>>(defined->second);
            return result;
        }
        if (file == Register::Boolean) {
            const auto defined = shader_.booleans.find(index);
            if (defined != shader_.booleans.end()) return writer_.literal(Vec::integer(defined->second ? -1 : 0));
            const Vec word = writer_.field(kFlowSlot, offsetof(FlowConstants, booleans), index / 4)[index % 4];
            return compute(Opcode::Ine, {word, Vec::integer(0)});
        }
        return isWritten(file, index) ? variables_.at({file, index}) : writer_.literal(initial(file, index));
    }

    Vec read(const Parameter& source, uint32_t row = 0) {
        const uint32_t index = source.index + row;
        Vec result;
        if (!source.relativeTo) {
            result = value(source.file, index);
        } else if (source.file == Register::Constant) {
            result = writer_.constant(kFloatSlot, index, offsetOf(source));
        } else {
            for (uint32_t i = 0; i < registerCount(shader_, source.file); ++i)
                result = select(picks(source, i - row), value(source.file, i), result);
        }
        return modified(result.swizzled(source.swizzle), source.modifier);
    }

private:
    Vec variable(Register file, uint32_t index) {
        if (!isWritten(file, index)) variables_.emplace(std::pair{file, index}, writer_.variable(value(file, index)));
        return variables_.at({file, index});
    }

    Vec floatConstant(uint32_t index) {
        const auto defined = shader_.floats.find(index);
        const Vec result =
            defined == shader_.floats.end()
                ? writer_.constant(kFloatSlot, index - shader_.firstConstant)
                : writer_.literal({defined->second[0], defined->second[1], defined->second[2], defined->second[3]});
        return shader_.stage == Stage::Pixel && shader_.major == 1 ? min(max(result, -1.0F), 1.0F) : result;
    }

    Vec offsetOf(const Parameter& parameter) { return value(*parameter.relativeTo, 0)[parameter.relativeComponent]; }
    Vec picks(const Parameter& parameter, uint32_t index) {
        return compute(Opcode::Ieq, {offsetOf(parameter), Vec::integer(static_cast<int32_t>(index - parameter.index))});
    }

    void execute(const Statement& statement) {
        if (const std::optional<Vec> result = evaluate(statement)) write(statement, *result);
    }

    void write(const Statement& statement, Vec result) {
        const Parameter& target = statement.target;
        if (target.shift != 0) result = result * std::ldexp(1.0F, target.shift);
        if (target.file == Register::Address && shader_.stage == Stage::Vertex)
            result =
                compute(Opcode::Ftoi, {compute(Opcode::RoundNi, {statement.op == Op::Mova ? result + 0.5F : result})});
        if (!statement.predicate && !target.relativeTo)
            return writer_.move(variable(target.file, target.index), target.mask, result, target.saturate);

        if (target.saturate) result = saturate(result);
        const Vec allowed = statement.predicate ? read(*statement.predicate) : writer_.literal(Vec::integer(-1));
        const auto writeWhere = [&](const Vec& mask, const Vec& kept) {
            writer_.move(kept, target.mask, select(mask, result, kept));
        };
        if (!target.relativeTo) return writeWhere(allowed, variable(target.file, target.index));
        for (uint32_t i = 0; i < kVaryings; ++i) writeWhere(allowed & picks(target, i), variable(Register::Output, i));
    }

    /// The first two sources, each made zero where the other is, if it may be infinite.
    std::pair<Vec, Vec> factors(const Statement& statement, uint8_t places, uint32_t row = 0) {
        const Vec a = read(statement.sources[0]);
        const Vec b = read(statement.sources[1], row);
        if (row == 0 && statement.sources[0] == statement.sources[1]) return {a, b};
        return {infinities_.in(statement.sources[0], places) ? a & notEqual(b, 0.0F) : a,
                infinities_.in(statement.sources[1], places) ? b & notEqual(a, 0.0F) : b};
    }

    Vec product(Opcode opcode, const Statement& statement, uint8_t places, uint32_t row = 0) {
        const auto [a, b] = factors(statement, places, row);
        return compute(opcode, {a, b});
    }

    Vec matrixProduct(const Statement& statement) {
        const bool wide = statement.op == Op::M4x4 || statement.op == Op::M4x3;
        Vec result;
        for (uint32_t row = 0; row < matrixRows(statement.op); ++row)
            result = merge(result, 1U << row,
                           product(wide ? Opcode::Dp4 : Opcode::Dp3, statement, wide ? kXyzw : kXyz, row));
        return result;
    }

    static Vec lit(const Vec& terms) {
        const Vec lighted = Vec(0.0F) < terms[0];
        const Vec highlight = power(terms[1], min(max(terms[3], -128.0F), 128.0F));
        return merge(merge(1.0F, kY, terms[0] & lighted), kZ, highlight & lighted & (Vec(0.0F) < terms[1]));
    }

    /// vs_1_1's expp also gives the parts that the power is made of.
    static Vec partialExp(const Vec& x) {
        const Vec whole = compute(Opcode::RoundNi, {x});
        return merge(merge(merge(1.0F, kX, compute(Opcode::Exp, {whole})), kY, x - whole), kZ,
                     compute(Opcode::Exp, {x}));
    }

    Vec lookUp(const Statement& statement) {
        constexpr uint8_t kProject = 1;
        constexpr uint8_t kBias = 2;
        Lookup lookup{read(statement.sources[0])};
        if (statement.op == Op::Texldl) {
            lookup.opcode = Opcode::SampleL;
        } else if (statement.op == Op::Texldd) {
            lookup = {lookup.coordinates, Opcode::SampleD, {read(statement.sources[2]), read(statement.sources[3])}};
        } else if (statement.control == kBias) {
            lookup.opcode = Opcode::SampleB;
        } else if (statement.control == kProject) {
            lookup.coordinates = lookup.coordinates * compute(Opcode::Rcp, {lookup.coordinates[3]});
        }
        const Parameter& sampler = statement.sources[1];
        return sample(writer_, sampler.index, samplers_[sampler.index], lookup).swizzled(sampler.swizzle);
    }

    std::optional<Vec> evaluate(const Statement& statement) {
        const auto source = [&](size_t i) { return read(statement.sources[i]); };
        const auto scalar = [&](size_t i) { return source(i)[3]; };
        const uint8_t mask = statement.target.mask;
        if (matrixRows(statement.op) != 0) return matrixProduct(statement);
        switch (statement.op) {
        case Op::Mov:
        case Op::Mova: return source(0);
        case Op::Add: return source(0) + source(1);
        case Op::Sub: return source(0) - source(1);
        case Op::Mul: return product(Opcode::Mul, statement, mask);
        case Op::Dp3: return product(Opcode::Dp3, statement, kXyz);
        case Op::Dp4: return product(Opcode::Dp4, statement, kXyzw);
        case Op::Dp2add: return product(Opcode::Dp2, statement, kXy) + source(2);
        case Op::Mad: {
            const auto [a, b] = factors(statement, mask);
            return mad(a, b, source(2));
        }
        case Op::Rcp: return compute(Opcode::Rcp, {scalar(0)});
        case Op::Rsq: return compute(Opcode::Rsq, {abs(scalar(0))});
        case Op::Expp:
            if (shader_.major == 1) return partialExp(scalar(0));
            [[fallthrough]];
        case Op::Exp: return compute(Opcode::Exp, {scalar(0)});
        case Op::Logp:
        case Op::Log: return compute(Opcode::Log, {abs(scalar(0))});
        case Op::Pow: return power(abs(scalar(0)), scalar(1));
        case Op::Min: return min(source(0), source(1));
        case Op::Max: return max(source(0), source(1));
        case Op::Slt: return (source(0) < source(1)) & 1.0F;
        case Op::Sge: return (source(0) >= source(1)) & 1.0F;
        case Op::Sgn: return ((Vec(0.0F) < source(0)) & 1.0F) - ((source(0) < 0.0F) & 1.0F);
        case Op::Setp: return compare(comparisonOf(statement), source(0), source(1));
        case Op::Cmp: return select(source(0) >= 0.0F, source(1), source(2));
        case Op::Cnd:
            // Hardware does not test a colour that is issued together with an alpha.
            if (statement.coissued && mask != kW && shader_.minor < 4) return source(1);
            return select(Vec(0.5F) < source(0), source(1), source(2));
        case Op::Abs: return abs(source(0));
        case Op::Frc: return compute(Opcode::Frc, {source(0)});
        case Op::Lrp: return lerp(source(2), source(1), source(0));
        case Op::Lit: return lit(source(0));
        case Op::Dst: return merge(source(0), kX | kW, 1.0F) * merge(source(1), kX | kZ, 1.0F);
        case Op::Nrm: return normalize(source(0));
        case Op::Sincos: return compute(Opcode::Sincos, {scalar(0)});
        case Op::Crs:
            return source(0).swizzled({1, 2, 0, 3}) * source(1).swizzled({2, 0, 1, 3}) -
                   source(0).swizzled({2, 0, 1, 3}) * source(1).swizzled({1, 2, 0, 3});
        case Op::Dsx: return compute(Opcode::DerivRtx, {source(0)});
        case Op::Dsy: return compute(Opcode::DerivRty, {source(0)});
        case Op::Tex:
            if (shader_.major == 1) return special(statement);
            [[fallthrough]];
        case Op::Texldl:
        case Op::Texldd: return lookUp(statement);
        default: return special(statement);
        }
    }

    void beginLoop(const Statement& statement) {
        const Vec terms = value(Register::Integer, statement.sources.back().index);
        const Vec left = writer_.variable(compute(Opcode::Imin, {terms[0], Vec::integer(255)}));
        const Vec counter = variable(Register::Loop, 0);
        loops_.push_back({terms[2], statement.op == Op::Loop ? writer_.variable(counter) : Vec()});
        if (statement.op == Op::Loop) writer_.assign(counter, kX, terms[1]);
        writer_.statement(Opcode::Loop);
        writer_.statement(Opcode::Breakc, {compute(Opcode::Ige, {Vec::integer(0), left})});
        writer_.move(left, kX, compute(Opcode::Iadd, {left, Vec::integer(-1)}));
    }

    void endLoop(bool counts) {
        const Vec counter = variable(Register::Loop, 0);
        if (counts) writer_.move(counter, kX, compute(Opcode::Iadd, {counter, loops_.back().step}));
        writer_.statement(Opcode::Endloop);
        if (counts) writer_.assign(counter, kX, loops_.back().outerCounter);
        loops_.pop_back();
    }

    void flow(const Statement& statement) {
        const auto source = [&](size_t i) { return read(statement.sources[i]); };
        const auto label = [&] { return Vec(writer_, File::Label, statement.sources[0].index); };
        const auto comparison = [&] { return compare(comparisonOf(statement), source(0), source(1)); };
        switch (statement.op) {
        case Op::If: return writer_.statement(Opcode::If, {source(0)});
        case Op::Ifc: return writer_.statement(Opcode::If, {comparison()});
        case Op::Else: return writer_.statement(Opcode::Else);
        case Op::Endif: return writer_.statement(Opcode::Endif);
        case Op::Loop:
        case Op::Rep: return beginLoop(statement);
        case Op::Endloop:
        case Op::Endrep: return endLoop(statement.op == Op::Endloop);
        case Op::Break: return writer_.statement(Opcode::Break);
        case Op::Breakc: return writer_.statement(Opcode::Breakc, {comparison()});
        case Op::Breakp: return writer_.statement(Opcode::Breakc, {source(0)});
        case Op::Call: return writer_.statement(Opcode::Call, {label()});
        case Op::Callnz: return writer_.statement(Opcode::Callc, {source(1), label()});
        case Op::Label: return writer_.statement(Opcode::Label, {label()});
        case Op::Ret: return writer_.statement(Opcode::Ret);
        default: return;
        }
    }

    struct OpenLoop {
        Vec step;
        Vec outerCounter;
    };

    const Shader& shader_;
    StageWriter& writer_;
    gsl::span<const SamplerKey> samplers_;
    Infinities infinities_;
    std::map<std::pair<Register, uint32_t>, Vec> variables_;
    std::vector<OpenLoop> loops_;
};

class VertexTranslator final : public Translator {
public:
    VertexTranslator(const Shader& shader, VertexWriter& writer, const VertexKey& key)
        : Translator(shader, writer, key.samplers), writer_(writer) {}

private:
    Vec initial(Register file, uint32_t index) override {
        if (file == Register::ColorVarying && index == 0) return 1.0F;
        if (file == Register::Output && shader().major < 3) return {0, 0, 0, 1};
        for (const Declaration& input : shader().inputs) {
            if (file == Register::Input && input.target.index == index) return writer_.attribute(input.semantic);
        }
        return {};
    }

    std::optional<Vec> special(const Statement& /*statement*/) override { return std::nullopt; }

    void end() override {
        constexpr std::array kRasterized{Meaning::Position, Meaning::Fog, Meaning::PointSize};
        for (uint32_t i = 0; i < kTextureStages && shader().major < 3; ++i) {
            if (isWritten(Register::RasterizerOutput, i))
                writer_.set(kRasterized.at(i), value(Register::RasterizerOutput, i));
            if (isWritten(Register::ColorVarying, i))
                writer_.set({Meaning::Color, i}, saturate(value(Register::ColorVarying, i)));
            if (isWritten(Register::Output, i)) writer_.set({Meaning::Texcoord, i}, value(Register::Output, i));
        }
        Vec position = value(Register::RasterizerOutput, 0);
        for (const Declaration& output : shader().outputs) {
            const Vec result = value(Register::Output, output.target.index);
            writer_.set(output.semantic, result);
            if (output.semantic == Meaning::Position) position = result;
        }
        writer_.end(position, offsetof(VertexParameters, clipPlanes));
    }

    VertexWriter& writer_;
};

class PixelTranslator final : public Translator {
public:
    PixelTranslator(const Shader& shader, PixelWriter& writer, const PixelKey& key)
        : Translator(shader, writer, key.samplers), writer_(writer) {}

private:
    Vec initial(Register file, uint32_t index) override {
        if (file == Register::Miscellaneous)
            return index == 0 ? merge({}, kXy, writer_.position() - 0.5F) : select(writer_.isFrontFace(), 1.0F, -1.0F);
        if (shader().major == 1 && file == Register::Input) return writer_.varying({Meaning::Color, index});
        if (shader().major == 1 && file == Register::Texture) return coordinates(index);
        Vec result;
        for (const auto& [semantic, target] : shader().inputs) {
            if (target.file == file && target.index == index)
                result = merge(result, target.mask, writer_.varying(semantic, target.centroid));
        }
        return result;
    }

    Vec coordinates(uint32_t stage) { return writer_.varying({Meaning::Texcoord, stage}); }

    void kill(const Parameter& tested) {
        const bool firstModel = shader().major == 1;
        const Vec negative =
            (firstModel && tested.file == Register::Texture ? coordinates(tested.index) : read(tested)) < 0.0F;
        Vec any = Vec::integer(0);
        for (uint32_t i = 0; i < 4; ++i) {
            if ((firstModel ? kXyz : tested.mask) >> i & 1) any = compute(Opcode::Or, {any, negative[i]});
        }
        writer_.statement(Opcode::Discard, {any});
    }

    void writeDepth(const Vec& z, const Vec& w) {
        depth_ = writer_.variable(select(equal(w, 0.0F), 1.0F, saturate(z / w)));
    }

    /// The product of a source and the matrix whose rows are the coordinates of the stages up to the target's.
    Vec stageProduct(const Statement& statement, uint32_t rows) {
        Vec result;
        for (uint32_t row = 0; row < rows; ++row)
            result = merge(result, 1U << row, dot3(rowOf(statement, rows, row), read(statement.sources[0])));
        return result;
    }

    Vec rowOf(const Statement& statement, uint32_t rows, uint32_t row) {
        return coordinates(std::max(statement.target.index + 1U + row, rows) - rows);
    }

    Vec reflection(const Statement& statement) {
        const Vec normal = stageProduct(statement, 3);
        const Vec eye =
            statement.op == Op::Texm3x3spec
                ? read(statement.sources[1])
                : merge(merge(rowOf(statement, 3, 0)[3], kY, rowOf(statement, 3, 1)[3]), kZ, rowOf(statement, 3, 2)[3]);
        return mad(normal, dot3(normal, eye) * 2.0F / dot3(normal, normal), -eye);
    }

    std::optional<Vec> special(const Statement& statement) override {
        const uint32_t stage = statement.target.index;
        const auto source = [&] { return read(statement.sources[0]); };
        const auto sampled = [&](const Vec& at) { return writer_.sampleStage(stage, at); };
        switch (statement.op) {
        case Op::Texcoord: return statement.sources.empty() ? merge(saturate(coordinates(stage)), kW, 1.0F) : source();
        case Op::Tex: return sampled(statement.sources.empty() ? writer_.stageCoordinates(stage) : source());
        case Op::Texbem: return sampled(writer_.bumped(writer_.stageCoordinates(stage), source(), stage));
        case Op::Texbeml:
            return sampled(writer_.bumped(writer_.stageCoordinates(stage), source(), stage)) *
                   writer_.bumpLuminance(source(), stage);
        case Op::Bem: return writer_.bumped(source(), read(statement.sources[1]), stage);
        case Op::Texreg2ar: return sampled(source().swizzled({3, 0, 0, 0}));
        case Op::Texreg2gb: return sampled(source().swizzled({1, 2, 2, 2}));
        case Op::Texreg2rgb: return sampled(source());
        case Op::Texdp3: return stageProduct(statement, 1)[0];
        case Op::Texdp3tex: return sampled(stageProduct(statement, 1));
        case Op::Texm3x2tex: return sampled(stageProduct(statement, 2));
        case Op::Texm3x3tex: return sampled(stageProduct(statement, 3));
        case Op::Texm3x3: return merge(stageProduct(statement, 3), kW, 1.0F);
        case Op::Texm3x3spec:
        case Op::Texm3x3vspec: return sampled(reflection(statement));
        case Op::Texm3x2depth: writeDepth(stageProduct(statement, 2)[0], stageProduct(statement, 2)[1]); break;
        case Op::Texdepth: writeDepth(read(statement.target)[0], min(read(statement.target)[1], 1.0F)); break;
        case Op::Texkill: kill(statement.target); break;
        default: break;
        }
        return std::nullopt;
    }

    void end() override {
        if (isWritten(Register::DepthOutput, 0)) depth_ = value(Register::DepthOutput, 0);
        if (depth_) writer_.assign({writer_, File::OutputDepth, 0}, kX, *depth_);
        for (uint32_t i = 1; i < kColorOutputs; ++i) {
            if (isWritten(Register::ColorOutput, i)) writer_.output(i, value(Register::ColorOutput, i));
        }
        writer_.end(shader().major == 1 ? saturate(value(Register::Temp, 0)) : value(Register::ColorOutput, 0));
    }

    PixelWriter& writer_;
    std::optional<Vec> depth_;
};

} // namespace

Program vertexProgram(const Shader& shader, const VertexKey& key, gsl::span<const VertexInput> inputs) {
    VertexWriter writer(key, inputs);
    return VertexTranslator(shader, writer, key).run();
}

Program pixelProgram(const Shader& shader, const PixelKey& key) {
    PixelWriter writer(key, extraVaryingsOf(shader));
    return PixelTranslator(shader, writer, key).run();
}

} // namespace weft::shader::legacy
