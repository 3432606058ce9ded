#include "harness.h"

#include "shader/complexity.h"
#include "support/compile_shader.h"
#include "support/hostile_scene.h"
#include "support/lowerings.h"

#include <algorithm>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t maxSize);

namespace weft::fuzz {
namespace {

/// Larger programs are valid, but each would take the time of thousands of others.
constexpr uint64_t kMostCost = 4096;
/// A scene keeps all that it has compiled.
constexpr uint32_t kRunsPerScene = 200;

/// Replaces up to three instructions of `words` by up to three of `donor`.
size_t splice(Words words, const Words& donor, gsl::span<uint8_t> result, uint32_t seed) {
    std::minstd_rand random(seed);
    const auto pick = [&](const Words& from) {
        const std::vector<size_t> starts = instructionStarts(from);
        if (starts.empty()) return std::pair<size_t, size_t>{};
        const size_t first = random() % starts.size();
        return std::pair{starts[first], starts[std::min<size_t>(first + random() % 4, starts.size() - 1)]};
    };
    const auto [first, end] = pick(words);
    const auto [donorFirst, donorEnd] = pick(donor);
    words.insert(words.erase(words.begin() + first, words.begin() + end), donor.begin() + donorFirst,
                 donor.begin() + donorEnd);
    const size_t size = std::min(words.size() * 4, result.size());
    std::copy_n(reinterpret_cast<const uint8_t*>(words.data()), size, result.begin());
    return size;
}

} // namespace

Words wordsOf(const uint8_t* data, size_t size) {
    Words words(size / 4);
    std::copy_n(data, words.size() * 4, reinterpret_cast<uint8_t*>(words.data()));
    return words;
}

uint32_t seedOf(const Words& words) {
    return static_cast<uint32_t>(
        std::hash<std::string_view>{}({reinterpret_cast<const char*>(words.data()), words.size() * 4}));
}

void exercise(shader::Program program, uint32_t seed) {
    if (shader::checkComplexity(program) > kMostCost) return;
    const bool loops = std::ranges::contains(program.instructions, shader::Opcode::Loop, &shader::Instruction::opcode);
    const Ref<raster::Shader> shader = makeRef<raster::Shader>(std::move(program));
    for (const jit::Isa isa : jit::kIsas) {
        const jit::FloatMode mode;
        test::compile(test::withTypicalBindings(*shader), isa);
    }
    // A mutated loop seldom ends.
    if (loops) return;

    static test::HostileScene* scene = nullptr; // Its workers must not be stopped while the process exits.
    static uint32_t runs = 0;
    if (runs % kRunsPerScene == 0) {
        const std::vector<jit::Isa>& isas = test::lowerings();
        delete scene;
        scene = new test::HostileScene({.isa = nameOf(isas[runs / kRunsPerScene % isas.size()]), .threads = 1});
    }
    ++runs;
    scene->run(shader, seed);
}

} // namespace weft::fuzz

using namespace weft::fuzz;

// Changes of length that ignore instructions would nearly always be refused at once.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t maxSize, unsigned seed) {
    if (seed % 4 == 0) return splice(wordsOf(data, size), wordsOf(data, size), {data, maxSize}, seed);
    if (seed % 4 == 1 || size < 4) return LLVMFuzzerMutate(data, size, maxSize);
    const size_t word = seed / 4 % (size / 4);
    LLVMFuzzerMutate(data + word * 4, 4, 4);
    return size;
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other, size_t otherSize,
                                            uint8_t* result, size_t maxSize, unsigned seed) {
    return splice(wordsOf(data, size), wordsOf(other, otherSize), {result, maxSize}, seed);
}
