#include "shader/legacy_variant.h"
#include "support/legacy_assembler.h"
#include "support/rig.h"

#include <catch2/catch.hpp>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>

using namespace weft;
using namespace weft::test;
using namespace weft::test::tokens;
namespace legacy = shader::legacy;
using shader::InvalidShader;
using shader::Stage;

namespace {

constexpr uint32_t kGreater = 1 << 16;
constexpr uint32_t kPredicated = 1 << 28;
constexpr uint32_t kCoissued = 1 << 30;
constexpr Reg kCount{Register::Integer};
constexpr Reg kCounter{Register::Loop};

/// What a pixel shader gives with these constants.
Color run(const Assembler& code, std::vector<Color> constants = {{}}) {
    const legacy::Shader parsed = legacy::parse(code.end());
    constants.erase(constants.begin(), constants.begin() + parsed.firstConstant);
    Rig rig;
    const auto target = Rig::texture({Format::R32G32B32A32_FLOAT, 2, 2});
    Rig::prepare(*rig, target.get());
    rig->setShader(Stage::Pixel, makeRef<raster::Shader>(legacy::pixelProgram(parsed, {})).get());
    rig->setConstantBuffer(Stage::Pixel, legacy::kFloatSlot, {Rig::buffer(constants).get()});
    Rig::fill(*rig, {});
    return rig.read<Color>(target)[0];
}

Color apply(Op op, std::initializer_list<Reg> sources, const std::vector<Color>& constants) {
    return run(Assembler::pixel(3).add(op, r(0), sources).add(Op::Mov, kColor, {r(0)}), constants);
}

/// Draws with a shader, with every sampler bound. Returns whether the renderer is still working.
bool drawWith(Rig& rig, const legacy::Shader& parsed) {
    const auto target = Rig::texture({Format::R8G8B8A8_UNORM, 4, 4});
    const auto texture = Rig::texture({Format::R8G8B8A8_UNORM, 4, 4});
    Rig::prepare(*rig, target.get());
    legacy::PixelKey pixelKey;
    pixelKey.samplers.fill({shader::Dimension::Texture2D});
    legacy::VertexKey vertexKey;
    vertexKey.samplers.fill({shader::Dimension::Texture2D});
    const std::array<legacy::VertexInput, 2> inputs{{{Meaning::Position, 4}, {Meaning::Texcoord, 4}}};
    const auto program =
        makeRef<raster::Shader>(parsed.stage == Stage::Pixel ? legacy::pixelProgram(parsed, pixelKey)
                                                             : legacy::vertexProgram(parsed, vertexKey, inputs));
    REQUIRE_FALSE(program->usage().unsupported);
    rig->setShader(parsed.stage, program.get());
    for (uint32_t slot = 0; slot < legacy::kPixelSamplers; ++slot) rig->setView(parsed.stage, slot, texture.get());
    Rig::fill(*rig, {});
    REQUIRE_NOTHROW(rig.read(target));
    return !rig.queue().failed();
}

Assembler loopWithCall() {
    return Assembler::pixel(3)
        .define(kCount, 3, 1, 2, 0)
        .declare(v(0), Meaning::Texcoord)
        .flow(Op::Loop, {kCounter, kCount})
        .flow(Op::Call, {label(0)})
        .flow(Op::Breakc, {r(0)[0], c(0)[0]}, kGreater)
        .flow(Op::Endloop)
        .add(Op::Mov, kColor, {r(0)})
        .flow(Op::Ret)
        .flow(Op::Label, {label(0)})
        .add(Op::Add, r(0), {r(0), c(0).plus(Register::Loop)})
        .flow(Op::Ret);
}

} // namespace

TEST_CASE("Direct3D 9's arithmetic gives the documented values", "[legacy]") {
    const std::vector<Color> constants{{1, 2, 3, 4}, {-2, 0, 0.5F, 16}, {10, 20, 30, 40}};
    CHECK(apply(Op::Sub, {c(0), c(1)}, constants) == Color{3, 2, 2.5F, -12});
    CHECK(apply(Op::Lrp, {c(1), c(0), c(2)}, constants) == Color{28, 20, 16.5F, -536});
    CHECK(apply(Op::Cmp, {c(1), c(0), c(2)}, constants) == Color{10, 2, 3, 4});
    CHECK(apply(Op::Slt, {c(0), c(1)}, constants) == Color{0, 0, 0, 1});
    CHECK(apply(Op::Sgn, {c(1)}, constants) == Color{-1, 0, 1, 1});
    CHECK(apply(Op::Dst, {c(0), c(1)}, constants) == Color{1, 0, 3, 16});
    CHECK(apply(Op::Crs, {c(0), c(1)}, constants) == Color{1, -6.5F, 4, 0});
    CHECK(apply(Op::Dp2add, {c(0), c(2), c(1)[2]}, constants)[0] == 50.5F);
    CHECK(apply(Op::M3x2, {c(0), c(1)}, constants) == Color{-0.5F, 140, 0, 0});
    CHECK(apply(Op::Rsq, {-c(1)[3]}, constants)[0] == 0.25F);
    CHECK(apply(Op::Pow, {c(1)[0], c(0)[2]}, constants)[0] == Approx(8));
    CHECK(apply(Op::Lit, {c(0)}, constants)[2] == Approx(16));
    CHECK(apply(Op::Sincos, {c(0)[0]}, constants)[0] == Approx(std::cos(1.0)));
    CHECK(apply(Op::Sincos, {c(0)[0]}, constants)[1] == Approx(std::sin(1.0)));
}

TEST_CASE("Zero times infinity is zero", "[legacy]") {
    const Op source = GENERATE(Op::Rcp, Op::Rsq, Op::Log);
    const Op product = GENERATE(Op::Mul, Op::Dp3, Op::Dp4);
    Assembler code = Assembler::pixel(3).add(source, r(0), {c(0)[0]}).add(Op::Add, r(1), {r(0), c(0)[1]});
    CHECK(run(code.add(product, kColor, {c(0)[0], r(1)}), {{0, 1, 0, 0}}) == Color{});
}

TEST_CASE("Zero has a power and a direction", "[legacy]") {
    CHECK(apply(Op::Pow, {c(0), c(0)}, {{}})[0] == 1);
    CHECK(apply(Op::Nrm, {c(0)}, {{}}) == Color{});
}

TEST_CASE("ps_1_x clamps its constants and its result", "[legacy]") {
    CHECK(run(Assembler::pixel(1, 1).add(Op::Add, r(0), {c(0), c(1)}), {{4, -4, 1, 0.25F}, {-0.5F, 1, 1, -1}}) ==
          Color{0.5F, 0, 1, 0});
}

TEST_CASE("Both halves of a pair read before either writes", "[legacy]") {
    const Assembler code = Assembler::pixel(1, 4)
                               .add(Op::Mov, r(0), {c(0)})
                               .add(Op::Mov, r(0).masked(7), {r(0)[3]})
                               .add(Op::Mov, r(0).masked(8), {r(0)[2]}, kCoissued);
    CHECK(run(code, {{0, 0, 0.25F, 0.75F}}) == Color{0.75F, 0.75F, 0.75F, 0.25F});
}

TEST_CASE("Only ps_1_x has pairs, so flow control is never half of one", "[legacy]") {
    const Assembler code = Assembler::pixel(3)
                               .define(kCount, 3, 0, 0, 0)
                               .add(Op::Mov, r(0), {c(0)})
                               .flow(Op::Rep, {kCount}, kCoissued)
                               .add(Op::Add, r(0), {r(0), c(0)})
                               .flow(Op::Endrep)
                               .add(Op::Mov, kColor, {r(0)});
    CHECK(run(code, {{1}})[0] == 4);
}

TEST_CASE("A loop counts in aL, through calls, until it breaks", "[legacy]") {
    std::vector<Color> constants{{100}, {1}, {}, {2}, {}, {4}, {}, {8}};
    CHECK(run(loopWithCall(), constants)[0] == 7);
    constants[0][0] = 2;
    CHECK(run(loopWithCall(), constants)[0] == 3);
}

TEST_CASE("A predicate guards each component", "[legacy]") {
    constexpr Reg kPredicate{Register::Predicate};
    const Assembler code = Assembler::pixel(3)
                               .add(Op::Setp, kPredicate, {c(0), c(1)}, kGreater)
                               .add(Op::Mov, r(0), {c(1)})
                               .add(Op::Mov, r(0), {kPredicate, c(0)}, kPredicated)
                               .add(Op::Mov, kColor, {r(0)});
    CHECK(run(code, {{1, 5, 2, 7}, {3, 3, 3, 3}}) == Color{3, 5, 3, 7});
}

TEST_CASE("A program declares only the varyings that reach its result", "[legacy]") {
    legacy::FixedPixelKey fixed;
    fixed.stages[0].color = fixed.stages[0].alpha = {legacy::StageOp::SelectFirst, {0, legacy::FixedPixelKey::Texture}};
    const shader::Program program = legacy::pixelProgram(fixed, {.samplers = {{{shader::Dimension::Texture2D}}}});
    int components = 0;
    for (const shader::IoRegister& input : program.inputs) components += std::popcount(input.mask);
    CHECK(components == 2);
}

TEST_CASE("A shader that breaks a rule is refused", "[legacy]") {
    const auto refuses = [](const Assembler& code) { CHECK_THROWS_AS(legacy::parse(code.end()), InvalidShader); };
    refuses(Assembler::pixel(4));
    refuses(Assembler::pixel(2).add(Op::Mov, kColor, {c(32)}));
    refuses(Assembler::pixel(2).add(Op::Add, kColor, {c(0)}));
    refuses(Assembler::pixel(2).add(Op::Mov, c(0), {c(1)}));
    refuses(Assembler::pixel(3).add(Op::Tex, r(0), {r(0), c(0)}));
    refuses(Assembler::pixel(3).add(Op::M4x4, r(0), {r(0), r(30)}));
    refuses(Assembler::pixel(3).flow(Op::Rep, {kCount}));
    refuses(Assembler::pixel(3).flow(Op::Break));
    refuses(Assembler::pixel(3).flow(Op::Ret).flow(Op::Label, {label(0)}).flow(Op::Call, {label(0)}).flow(Op::Ret));
    refuses(Assembler::vertex(3).add(Op::Dsx, r(0), {r(0)}));

    const std::vector<uint32_t> whole = loopWithCall().end();
    for (size_t size = 0; size < whole.size(); ++size)
        CHECK_THROWS_AS(legacy::parse({whole.data(), size}), InvalidShader);
}

TEST_CASE("A damaged shader is refused or runs", "[legacy]") {
    const std::vector<uint32_t> original = GENERATE(loopWithCall().end(),
                                                    Assembler::pixel(1, 3)
                                                        .add(Op::Tex, t(0))
                                                        .add(Op::Texbem, t(1), {t(0)})
                                                        .add(Op::Mad, r(0), {t(1), v(0), c(0)})
                                                        .end(),
                                                    Assembler::vertex(2)
                                                        .declare(v(0))
                                                        .add(Op::Mova, kAddress, {v(0)})
                                                        .add(Op::M4x4, kPosition, {v(0), c(1).plus(Register::Address)})
                                                        .end());
    std::mt19937 random(9);
    Rig rig;
    size_t ran = 0;
    for (int round = 0; round < 300; ++round) {
        std::vector<uint32_t> damaged = original;
        for (int flips = 0; flips <= round % 3; ++flips) damaged[random() % damaged.size()] ^= 1U << random() % 32;
        std::optional<legacy::Shader> parsed;
        try {
            parsed = legacy::parse(damaged);
        } catch (const InvalidShader&) {
            continue;
        }
        ran += drawWith(rig, *parsed);
    }
    CHECK(ran > 30);
    CHECK_FALSE(rig.queue().failed());
}

// WEFT_SHADER_FOLDER names a folder of files that each hold a shader, after any header and before any trailer.
TEST_CASE("Every shader in a folder compiles and runs", "[.][legacy-folder]") {
    const char* folder = std::getenv("WEFT_SHADER_FOLDER");
    REQUIRE(folder);
    Rig rig;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        CAPTURE(entry.path().filename().string());
        std::ifstream file(entry.path(), std::ios::binary);
        const std::string bytes(std::istreambuf_iterator<char>(file), {});
        // Microsoft's compiler follows the version with a comment that holds the table of constants.
        const size_t table = bytes.find("CTAB");
        REQUIRE((table != std::string::npos && table >= 8));
        std::vector<uint32_t> words((bytes.size() - table + 8) / 4);
        std::memcpy(words.data(), bytes.data() + table - 8, words.size() * 4);
        CHECK(drawWith(rig, legacy::parse(words)));
    }
}
