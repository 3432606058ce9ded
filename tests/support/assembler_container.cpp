#include "support/assembler_container.h"

#include "shader/dxbc_checksum.h"
#include "shader/dxbc_container.h"

#include <gsl/narrow>

#include <algorithm>
#include <cstring>
#include <tuple>

namespace weft::test {
namespace {

using shader::fourCc;
using shader::Stage;

uint32_t bytesOf(size_t words) { return gsl::narrow<uint32_t>(words * sizeof(uint32_t)); }

Words chunk(std::string_view tag, Words data) {
    data.insert(data.begin(), {fourCc(tag), bytesOf(data.size())});
    return data;
}

Words signatureChunk(std::string_view tag, shader::Signature elements, bool written) {
    std::ranges::stable_sort(elements, {}, [](const auto& element) { return std::tuple(element.stream, element.reg); });
    const bool hasStreams = tag == "OSG5";
    const size_t namesStart = 2 + elements.size() * (hasStreams ? 7 : 6);
    Words words{gsl::narrow<uint32_t>(elements.size()), bytesOf(2)};
    Words names;
    for (const shader::SignatureElement& element : elements) {
        // An input lists the components that are read, an output those that are never written.
        const uint32_t usage = written ? element.mask ^ 0xfU : element.mask;
        const size_t name = names.size();
        if (hasStreams) words.push_back(element.stream);
        words.insert(words.end(), {bytesOf(namesStart + name), element.semanticIndex, element.systemValue,
                                   element.componentType, element.reg, element.mask | usage << 8});
        names.resize(name + element.semantic.size() / sizeof(uint32_t) + 1);
        std::memcpy(&names[name], element.semantic.data(), element.semantic.size());
    }
    words.insert(words.end(), names.begin(), names.end());
    return chunk(tag, words);
}

} // namespace

std::vector<std::byte> buildContainer(const ShaderParts& parts) {
    const bool hasStreams = parts.stage == Stage::Geometry && parts.major >= 5;
    std::vector<Words> chunks{signatureChunk("ISGN", parts.inputs, false),
                              signatureChunk(hasStreams ? "OSG5" : "OSGN", parts.outputs, true)};
    if (parts.stage == Stage::Hull || parts.stage == Stage::Domain)
        chunks.push_back(signatureChunk("PCSG", parts.patchConstants, parts.stage == Stage::Hull));
    chunks.push_back(chunk(parts.major >= 5 ? "SHEX" : "SHDR", parts.code));

    constexpr size_t kSizeWord = 6;
    Words words{fourCc("DXBC"), 0, 0, 0, 0, 1, 0, gsl::narrow<uint32_t>(chunks.size())};
    size_t offsetWord = words.size();
    words.resize(words.size() + chunks.size());
    for (const Words& data : chunks) {
        words[offsetWord++] = bytesOf(words.size());
        words.insert(words.end(), data.begin(), data.end());
    }
    words[kSizeWord] = bytesOf(words.size());

    const auto bytes = gsl::as_writable_bytes(gsl::span(words));
    seal(bytes);
    return {bytes.begin(), bytes.end()};
}

void seal(gsl::span<std::byte> container) {
    const shader::Checksum checksum = shader::computeChecksum(container);
    std::memcpy(&container[shader::kChecksumOffset], checksum.data(), sizeof checksum);
}

} // namespace weft::test
