#include "support/shader_run.h"

#include <catch2/catch.hpp>

#include <random>

using namespace weft::test;

namespace {

enum class Flow { Next, Break, Continue, Return };

/// One pixel, as plain C++ runs it. r0 to r3 are its data, and r4.xyzw and r5.xyzw count the rounds of loops.
struct Pixel {
    Row input;
    std::array<uint32_t, 24> temps{};
    std::array<uint32_t, 3> array{};
    Row output{};
    bool discarded = false;
};

template <class Result>
struct Piece {
    std::string text;
    std::function<Result(Pixel&)> run;
};
using Statement = Piece<Flow>;
using Source = Piece<uint32_t>;

std::string temp(uint32_t i) { return "r" + std::to_string(i / 4) + "." + "xyzw"[i % 4]; }

/// Writes a random shader together with what it means.
class Generator {
public:
    explicit Generator(uint32_t seed) : random_(seed) {}

    Statement program() {
        for (int i = 0; i < 2; ++i) subroutines_.push_back(block({.depth = 2, .counter = 23U - i * 2}));
        Statement main = block({.counter = 16});
        main.text = "dcl_indexableTemp x0[3], 4\n mov x0[0].x, l(0) mov x0[1].x, l(0) mov x0[2].x, l(0)\n" + main.text +
                    "ret\n";
        for (size_t i = 0; i < subroutines_.size(); ++i)
            main.text += "label l" + std::to_string(i) + "\n" + subroutines_[i].text + "ret\n";
        return main;
    }

private:
    struct Place {
        uint32_t depth = 0;
        uint32_t counter = 0; ///< The first temporary that no loop around it counts in.
        bool inLoop = false;
        bool inSwitch = false;
    };

    uint32_t below(uint32_t end) { return random_() % end; }

    /// Constants and counters make the uniform conditions that the translator treats apart.
    Source source() {
        const uint32_t kind = below(8);
        const uint32_t i = below(4);
        if (kind == 0) return {"l(" + std::to_string(i) + ")", [=](Pixel&) { return i; }};
        if (kind == 1) return {std::string("cb0[r4.x].") + "xyzw"[i], [=](Pixel& p) { return p.temps[16] * 100 + i; }};
        if (kind < 4) return {std::string("v0.") + "xyzw"[i], [=](Pixel& p) { return p.input[i]; }};
        const uint32_t which = kind == 4 ? 16 + i % 2 : below(6);
        return {temp(which), [=](Pixel& p) { return p.temps[which]; }};
    }

    /// Leaves two bits of a source in r3.w, and tests them.
    Piece<bool> condition(const std::string& opcode) {
        const Source value = source();
        const bool nonZero = below(2);
        return {"and r3.w, " + value.text + ", l(3)\n" + opcode + (nonZero ? "_nz" : "_z") + " r3.w",
                [=](Pixel& p) { return ((value.run(p) & 3) != 0) == nonZero; }};
    }

    Statement assignment() {
        const Source a = source();
        const Source b = source();
        const uint32_t to = below(6);
        const auto statement = [](const std::string& text, const auto& effect) {
            return Statement{text + "\n", [=](Pixel& p) { return effect(p), Flow::Next; }};
        };
        const std::string index = "and r3.w, " + a.text + ", l(3)\n";
        switch (below(7)) {
        case 0:
            return statement(index + "mov x0[r3.w].x, " + b.text, [=](Pixel& p) {
                if (const uint32_t i = a.run(p) & 3; i < 3) p.array[i] = b.run(p);
            });
        case 1:
            return statement(index + "mov " + temp(to) + ", x0[r3.w].x",
                             [=](Pixel& p) { p.temps[to] = (a.run(p) & 3) < 3 ? p.array[a.run(p) & 3] : 0; });
        case 2:
        case 3:
            return statement(std::string("imad o0.") + "xyzw"[to % 4] + ", " + a.text + ", l(7), " + b.text,
                             [=](Pixel& p) { p.output[to % 4] = a.run(p) * 7 + b.run(p); });
        default:
            return statement("iadd " + temp(to) + ", " + a.text + ", " + b.text,
                             [=](Pixel& p) { p.temps[to] = a.run(p) + b.run(p); });
        }
    }

    Statement jump(const std::string& opcode, Flow flow) {
        if (below(5) == 0) return {opcode + "\n", [=](Pixel&) { return flow; }};
        const Piece<bool> taken = condition(opcode + "c");
        return {taken.text + "\n", [=](Pixel& p) { return taken.run(p) ? flow : Flow::Next; }};
    }

    Statement ifElse(const Place& place) {
        const Piece<bool> taken = condition("if");
        const Statement first = block(place);
        const Statement second = below(2) ? block(place) : Statement{"", [](Pixel&) { return Flow::Next; }};
        return {taken.text + "\n" + first.text + (second.text.empty() ? "" : "else\n" + second.text) + "endif\n",
                [=](Pixel& p) { return (taken.run(p) ? first : second).run(p); }};
    }

    Statement loop(Place place) {
        const uint32_t counter = place.counter;
        const uint32_t rounds = below(4);
        const bool countsFirst = below(2);
        place.inLoop = countsFirst; // A `continue` would skip a count that comes last.
        place.inSwitch = true;
        place.counter += counter >= 20 ? -1 : 1;
        const Statement body = block(place);
        const std::string count = "iadd " + temp(counter) + ", " + temp(counter) + ", l(1)\n";
        return {"mov " + temp(counter) + ", l(0)\nloop\nuge r3.w, " + temp(counter) + ", l(" + std::to_string(rounds) +
                    ")\n" + (below(2) ? "breakc_nz r3.w\n" : "if_nz r3.w break endif\n") +
                    (countsFirst ? count + body.text : body.text + count) + "endloop\n",
                [=](Pixel& p) {
                    for (p.temps[counter] = 0; p.temps[counter] < rounds; p.temps[counter] += !countsFirst) {
                        p.temps[counter] += countsFirst;
                        const Flow flow = body.run(p);
                        if (flow == Flow::Return) return flow;
                        if (flow == Flow::Break) break;
                    }
                    return Flow::Next;
                }};
    }

    Statement switchOn(Place place) {
        place.inSwitch = true;
        const Source selector = source();
        const uint32_t defaultAt = below(4);
        std::string text = "and r3.w, " + selector.text + ", l(3)\nswitch r3.w\n";
        std::vector<std::pair<Statement, bool>> cases;
        for (uint32_t i = 0; i < 3; ++i) {
            const Statement body = block(place);
            cases.emplace_back(body, below(3) != 0);
            text += (i == defaultAt ? "default\n" : "case l(" + std::to_string(i) + ")\n") + body.text +
                    (cases.back().second ? "break\n" : "");
        }
        return {text + "endswitch\n", [=](Pixel& p) {
                    const uint32_t value = selector.run(p) & 3;
                    for (uint32_t i = value < 3 ? value : defaultAt; i < 3; ++i) {
                        const Flow flow = cases[i].first.run(p);
                        if (flow == Flow::Continue || flow == Flow::Return) return flow;
                        if (flow == Flow::Break || cases[i].second) break;
                    }
                    return Flow::Next;
                }};
    }

    Statement call() {
        const uint32_t label = below(static_cast<uint32_t>(subroutines_.size()));
        const Piece<bool> taken = below(2) ? condition("callc") : Piece<bool>{"call", [](Pixel&) { return true; }};
        return {taken.text + (taken.text == "call" ? " l" : ", l") + std::to_string(label) + "\n",
                [=, body = subroutines_[label]](Pixel& p) {
                    if (taken.run(p)) body.run(p);
                    return Flow::Next;
                }};
    }

    Statement statement(Place place) {
        const uint32_t kind = below(24);
        const bool mayNest = ++place.depth <= 4;
        if (kind < 3 && mayNest) return ifElse(place);
        if (kind < 6 && mayNest) return loop(place);
        if (kind == 6 && mayNest) return switchOn(place);
        if ((kind == 7 || kind == 8) && place.inSwitch) return jump("break", Flow::Break);
        if (kind == 9 && place.inLoop) return jump("continue", Flow::Continue);
        if (kind == 10 && place.depth > 1 && below(2)) return jump("ret", Flow::Return);
        if (kind == 11 && !subroutines_.empty()) return call();
        if (kind != 12 || below(4)) return assignment();
        const Piece<bool> taken = condition("discard");
        return {taken.text + "\n", [=](Pixel& p) { return p.discarded |= taken.run(p), Flow::Next; }};
    }

    Statement block(const Place& place) {
        std::vector<Statement> statements(1 + below(place.depth == 0 ? 16 : 5));
        std::string text;
        for (Statement& next : statements) text += (next = statement(place)).text;
        return {text, [=](Pixel& p) {
                    for (const Statement& next : statements) {
                        if (const Flow flow = next.run(p); flow != Flow::Next) return flow;
                    }
                    return Flow::Next;
                }};
    }

    std::mt19937 random_;
    std::vector<Statement> subroutines_;
};

void checkSeeds(uint32_t first, uint32_t count) {
    for (uint32_t seed = first; seed < first + count; ++seed) {
        const Statement program = Generator(seed).program();
        std::mt19937 random(seed);
        std::vector<Row> inputs(64);
        std::vector<Row> expected;
        for (size_t i = 0; i < inputs.size(); ++i) {
            // The lanes of the last vectors agree, so that whole branches are skipped.
            if (i <= 32 || i == 48)
                std::ranges::generate(inputs[i], std::ref(random));
            else
                inputs[i] = inputs[i - 1];
            Pixel pixel{inputs[i]};
            program.run(pixel);
            expected.push_back(pixel.discarded ? kDiscarded : pixel.output);
        }
        for (const weft::jit::Isa isa : lowerings()) {
            CAPTURE(seed, isa, program.text);
            REQUIRE((runShader(isa, program.text, inputs) == expected));
        }
    }
}

} // namespace

TEST_CASE("Random control flow gives each lane what it would compute alone", "[flow]") { checkSeeds(0, 400); }

TEST_CASE("Much more random control flow", "[.flow-soak]") { checkSeeds(Catch::rngSeed() + 400, 5000); }
