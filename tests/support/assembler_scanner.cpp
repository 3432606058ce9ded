#include "support/assembler_scanner.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <stdexcept>

namespace weft::test {
namespace {

constexpr size_t kLongestNumber = 400;

bool isLetter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }
int lower(char c) { return std::tolower(static_cast<unsigned char>(c)); }

/// The value that `convert` finds at the start of `text`, and the number of characters that it took.
template <typename Convert>
auto convertStart(std::string_view text, Convert convert) {
    const std::string terminated(text.substr(0, kLongestNumber));
    char* end = nullptr;
    const auto value = convert(terminated.c_str(), &end);
    return std::pair(value, static_cast<size_t>(end - terminated.c_str()));
}

auto leadingInteger(std::string_view text) {
    const int base = text.starts_with("0x") || text.starts_with("-0x") ? 16 : 10;
    return convertStart(text, [base](const char* start, char** end) { return std::strtoll(start, end, base); });
}

auto leadingReal(std::string_view text) {
    return convertStart(text, [](const char* start, char** end) { return std::strtod(start, end); });
}

} // namespace

void Scanner::fail(std::string_view expected) const {
    const auto line = std::ranges::count(source_.substr(0, source_.size() - rest_.size()), '\n') + 1;
    throw std::invalid_argument("line " + std::to_string(line) + ": expected " + std::string(expected) + " at '" +
                                std::string(rest_.substr(0, rest_.find('\n'))) + "'");
}

void Scanner::skipSpace() {
    for (;;) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n;"), rest_.size()));
        if (!rest_.starts_with("//")) return;
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    }
}

bool Scanner::atEnd() {
    skipSpace();
    return rest_.empty();
}

bool Scanner::atLineEnd() const { return rest_.find_first_not_of(" \t\r") == rest_.find_first_of("\n;/"); }

bool Scanner::atDigit() { return !atEnd() && rest_.front() >= '0' && rest_.front() <= '9'; }

size_t Scanner::match(std::string_view text) {
    skipSpace();
    if (!std::ranges::equal(rest_.substr(0, text.size()), text, {}, lower, lower)) return 0;
    const bool wordGoesOn = isLetter(text.back()) && rest_.size() > text.size() && isLetter(rest_[text.size()]);
    return wordGoesOn ? 0 : text.size();
}

bool Scanner::accept(std::string_view text) {
    const size_t length = match(text);
    rest_.remove_prefix(length);
    return length != 0;
}

void Scanner::expect(std::string_view text) {
    if (!accept(text)) fail(text);
}

std::optional<uint32_t> Scanner::acceptOneOf(std::span<const Keyword> keywords) {
    const auto best = std::ranges::max_element(keywords, {}, [this](const Keyword& word) { return match(word.name); });
    return accept(best->name) ? std::optional(best->value) : std::nullopt;
}

uint32_t Scanner::expectOneOf(std::span<const Keyword> keywords, std::string_view expected) {
    const auto value = acceptOneOf(keywords);
    if (!value) fail(expected);
    return *value;
}

std::string_view Scanner::name() {
    skipSpace();
    const auto end = std::ranges::find_if(rest_, [](char c) { return !isLetter(c) && c != '_'; });
    const std::string_view word(rest_.begin(), end);
    if (word.empty()) fail("a name");
    rest_.remove_prefix(word.size());
    return word;
}

uint32_t Scanner::integer() {
    skipSpace();
    const auto [value, length] = leadingInteger(rest_);
    if (length == 0 || value < INT32_MIN || value > UINT32_MAX) fail("a 32-bit integer");
    rest_.remove_prefix(length);
    return static_cast<uint32_t>(value);
}

uint32_t Scanner::number() {
    skipSpace();
    if (leadingInteger(rest_).second >= leadingReal(rest_).second) return integer();
    return std::bit_cast<uint32_t>(static_cast<float>(real()));
}

double Scanner::real() {
    skipSpace();
    const auto [value, length] = leadingReal(rest_);
    if (length == 0) fail("a number");
    rest_.remove_prefix(length);
    return value;
}

} // namespace weft::test
