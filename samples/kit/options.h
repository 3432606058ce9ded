#pragma once

#include "kit/maths.h"

#include <functional>
#include <map>
#include <span>
#include <string>

namespace kit {

/// A command line of `--name value` pairs. Whatever is wrong with it throws std::runtime_error.
class Options {
public:
    explicit Options(std::span<char*> arguments);

    std::string text(const std::string& name, const std::string& fallback = {});
    float number(const std::string& name, float fallback, float least, float most);
    int count(const std::string& name, int fallback, int least, int most);
    /// `--size WIDTHxHEIGHT`
    ivec2 size(ivec2 fallback);

    /// Refuses the options that none of the above has asked for.
    void finish() const;

private:
    std::map<std::string, std::string> unread_;
};

/// The body of `main`: an exception becomes a message and a failing exit code.
int runProgram(int argumentCount, char** arguments, const std::function<int(Options&)>& program) noexcept;

} // namespace kit
