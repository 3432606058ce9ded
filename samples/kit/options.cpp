#include "kit/options.h"

#include <charconv>
#include <cstdio>
#include <format>
#include <stdexcept>

namespace kit {
namespace {

template <class Number>
Number parse(const std::string& name, std::string_view text, Number least, Number most) {
    Number number{};
    const char* end = std::to_address(text.end());
    const auto result = std::from_chars(std::to_address(text.begin()), end, number);
    if (result.ec == std::errc{} && result.ptr == end && number >= least && number <= most) return number;
    throw std::runtime_error(std::format("--{}: '{}' is not a number from {} to {}", name, text, least, most));
}

} // namespace

Options::Options(std::span<char*> arguments) {
    for (size_t i = 0; i < arguments.size(); i += 2) {
        const std::string name = arguments[i];
        if (!name.starts_with("--") || i + 1 == arguments.size())
            throw std::runtime_error("expected --name value at '" + name + "'");
        unread_[name.substr(2)] = arguments[i + 1];
    }
}

std::string Options::text(const std::string& name, const std::string& fallback) {
    const auto option = unread_.extract(name);
    return option ? option.mapped() : fallback;
}

float Options::number(const std::string& name, float fallback, float least, float most) {
    return unread_.contains(name) ? parse(name, text(name), least, most) : fallback;
}

int Options::count(const std::string& name, int fallback, int least, int most) {
    return unread_.contains(name) ? parse(name, text(name), least, most) : fallback;
}

ivec2 Options::size(ivec2 fallback) {
    if (!unread_.contains("size")) return fallback;
    const std::string value = text("size");
    const size_t cross = value.find('x');
    if (cross == std::string::npos) throw std::runtime_error("--size: expected WIDTHxHEIGHT");
    return {parse("size", value.substr(0, cross), 16, 8192), parse("size", value.substr(cross + 1), 16, 8192)};
}

void Options::finish() const {
    if (!unread_.empty()) throw std::runtime_error("unknown option --" + unread_.begin()->first);
}

int runProgram(int argumentCount, char** arguments, const std::function<int(Options&)>& program) noexcept {
    try {
        Options options(std::span(arguments, argumentCount).subspan(1));
        return program(options);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return EXIT_FAILURE;
    }
}

} // namespace kit
