#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace weft::test {

struct Keyword {
    std::string_view name;
    uint32_t value;
};

/// Reads shader assembly, ignoring case. Spaces, line breaks, semicolons and comments may come before any item.
class Scanner {
public:
    explicit Scanner(std::string_view source) : source_(source), rest_(source) {}

    [[noreturn]] void fail(std::string_view expected) const;
    bool atEnd();
    [[nodiscard]] bool atLineEnd() const;
    bool atDigit();

    /// The length of `text` if it comes next and no letter goes on from it, or else 0.
    size_t match(std::string_view text);
    bool accept(std::string_view text);
    void expect(std::string_view text);
    /// Takes the longest that matches.
    std::optional<uint32_t> acceptOneOf(std::span<const Keyword> keywords);
    uint32_t expectOneOf(std::span<const Keyword> keywords, std::string_view expected);

    /// Letters and underscores, in their own case.
    std::string_view name();
    uint32_t integer();
    /// The bits of an integer or a float.
    uint32_t number();
    double real();

private:
    void skipSpace();

    std::string_view source_;
    std::string_view rest_;
};

} // namespace weft::test
