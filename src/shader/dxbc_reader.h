#pragma once

#include "shader/dxbc.h"

#include <cstring>

namespace weft::shader {

inline void require(bool condition, const char* fault) {
    if (!condition) throw InvalidShader(fault);
}

/// Reads 32-bit words, which need not be aligned, and throws InvalidShader rather than pass the end.
class WordReader {
public:
    explicit WordReader(gsl::span<const std::byte> bytes, size_t offset = 0) {
        require(offset <= bytes.size(), "an offset points past the end");
        rest_ = bytes.subspan(offset);
    }

    [[nodiscard]] size_t remainingWords() const { return rest_.size() / sizeof(uint32_t); }

    gsl::span<const std::byte> takeBytes(uint64_t count) {
        require(count <= rest_.size(), "the data ends too early");
        const auto taken = rest_.first(static_cast<size_t>(count));
        rest_ = rest_.subspan(taken.size());
        return taken;
    }

    WordReader takeWords(uint32_t count) { return WordReader(takeBytes(uint64_t{count} * sizeof(uint32_t))); }

    uint32_t next() { return take<uint32_t>(); }
    uint16_t nextHalf() { return take<uint16_t>(); }

    uint32_t nextAtMost(uint32_t limit, const char* fault) {
        const uint32_t word = next();
        require(word <= limit, fault);
        return word;
    }

private:
    template <class Number>
    Number take() {
        Number number = 0;
        std::memcpy(&number, takeBytes(sizeof number).data(), sizeof number);
        return number;
    }

    gsl::span<const std::byte> rest_;
};

} // namespace weft::shader
