#include "harness.h"

#include "shader/dxbc.h"
#include "shader/dxbc_container.h"
#include "shader/dxbc_tokens.h"
#include "support/assembler_container.h"
#include "support/compile_shader.h"

#include <algorithm>

namespace weft::fuzz {
namespace {

using namespace shader;

constexpr size_t kSizeWord = 6;
constexpr size_t kChunkHeaderWords = 2;
constexpr size_t kCodeHeaderWords = 2;

/// Where the chunk with the instructions starts, or the end if it has no room for its headers.
size_t codeChunkOf(const Words& words) {
    const auto tag = std::ranges::find_first_of(words, std::array{fourCc("SHDR"), fourCc("SHEX")});
    const auto start = static_cast<size_t>(tag - words.begin());
    return start + kChunkHeaderWords + kCodeHeaderWords <= words.size() ? start : words.size();
}

/// Makes the sizes and the checksum agree with a mutation. The code is taken to reach to the end, as in our own
/// shaders.
std::vector<std::byte> resigned(Words words) {
    words[kSizeWord] = static_cast<uint32_t>(words.size() * 4);
    if (const size_t chunk = codeChunkOf(words); chunk < words.size() && words[0] == fourCc("DXBC")) {
        words[chunk + 3] = static_cast<uint32_t>(words.size() - chunk - kChunkHeaderWords);
        words[chunk + 1] = words[chunk + 3] * 4;
    }
    const auto view = gsl::as_bytes(gsl::span(words));
    std::vector<std::byte> bytes(view.begin(), view.end());
    test::seal(bytes);
    return bytes;
}

} // namespace

std::vector<size_t> instructionStarts(const Words& words) {
    std::vector<size_t> starts;
    for (size_t i = codeChunkOf(words) + kChunkHeaderWords + kCodeHeaderWords; i < words.size();) {
        starts.push_back(i);
        const uint32_t length = token::kLength.get(words[i]);
        i += std::max(length == 0 && i + 1 < words.size() ? words[i + 1] : length, 1U);
    }
    starts.push_back(words.size());
    return starts;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const Words words = wordsOf(data, size);
    if (words.size() <= kSizeWord) return 0;
    std::optional<Program> program;
    try {
        program = test::linked(parseDxbc(resigned(words)));
    } catch (const InvalidShader&) {
        return 0;
    }
    exercise(*std::move(program), seedOf(words));
    return 0;
}

} // namespace weft::fuzz
