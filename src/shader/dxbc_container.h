#pragma once

#include "shader/dxbc.h"

#include <initializer_list>
#include <string_view>

namespace weft::shader {

constexpr uint32_t fourCc(std::string_view tag) {
    uint32_t code = 0;
    for (size_t i = 0; i < 4; ++i) code |= static_cast<uint32_t>(tag[i]) << (8 * i);
    return code;
}

/// The chunks of a DXBC container, whose bytes must outlive it. All its functions throw InvalidShader.
class Container {
public:
    explicit Container(gsl::span<const std::byte> bytes);

    [[nodiscard]] gsl::span<const std::byte> code() const;
    [[nodiscard]] std::optional<uint32_t> level9Version() const;
    [[nodiscard]] Classes classes() const;
    [[nodiscard]] std::optional<Signature> inputSignature() const { return signature({"ISGN", "ISG1"}); }
    [[nodiscard]] std::optional<Signature> outputSignature() const { return signature({"OSGN", "OSG5", "OSG1"}); }
    [[nodiscard]] std::optional<Signature> patchSignature() const { return signature({"PCSG", "PSG1"}); }

private:
    struct Chunk {
        uint32_t tag;
        gsl::span<const std::byte> data;
    };

    [[nodiscard]] const Chunk* find(std::initializer_list<std::string_view> tags) const;
    [[nodiscard]] std::optional<Signature> signature(std::initializer_list<std::string_view> tags) const;

    std::vector<Chunk> chunks_;
};

} // namespace weft::shader
