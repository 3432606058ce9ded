#include "compare/comparison.h"

#include "compare/difference.h"
#include "kit/options.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>
#include <set>
#include <sstream>

namespace compare {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kManual = R"(Compares two PNG files, or the PNG files of two folders and their subfolders.

  weft-compare EXPECTED ACTUAL [--levels N] [--percent P] [--diff PATH]

  --levels N    a pixel differs if a channel is off by more than N of 255; default: 0
  --percent P   this share of a picture's pixels may differ; default: 0
  --diff PATH   gets a picture of each failure, with its differing pixels in red: a file, or for folders a folder

The exit status is 0 if all agree, 1 if a picture differs or one folder lacks it, and 2 if the comparison cannot be made.
)";

struct Tolerance {
    int levels;
    float percent;
};

fs::path toPath(const std::string& utf8) { return std::u8string(utf8.begin(), utf8.end()); }

std::string nameOf(const fs::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

kit::Image read(const fs::path& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error("cannot open " + nameOf(path));
    return kit::decodePng((std::ostringstream() << file.rdbuf()).str(), nameOf(path));
}

void write(const kit::Image& image, const fs::path& path) {
    if (path.has_parent_path()) create_directories(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary) << kit::encodePng(image) << std::flush))
        throw std::runtime_error("cannot write " + nameOf(path));
}

bool compareFiles(const fs::path& expectedPath, const fs::path& actualPath, const fs::path& diff, Tolerance tolerance,
                  std::ostream& output) {
    const kit::Image expected = read(expectedPath);
    const kit::Image actual = read(actualPath);
    bool agree = false;
    std::string detail;
    if (expected.size != actual.size) {
        detail = std::format("{}x{} pixels, not {}x{}", actual.size.x, actual.size.y, expected.size.x, expected.size.y);
    } else if (const Difference difference = measure(expected, actual, tolerance.levels); difference.largest == 0) {
        agree = true;
        detail = "identical";
    } else {
        agree = static_cast<float>(difference.percent) <= tolerance.percent;
        detail = std::format("{} pixels ({:.3g}%) are off by more than {}; the most is {}", difference.pixels,
                             difference.percent, tolerance.levels, difference.largest);
    }
    output << (agree ? "pass " : "FAIL ") << nameOf(actualPath) << ": " << detail << '\n';
    if (!agree && !diff.empty()) write(paintDifference(expected, actual, tolerance.levels), diff);
    return agree;
}

void addPictures(std::set<fs::path>& names, const fs::path& folder) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        const fs::path ending = entry.path().extension();
        if (!entry.is_directory() && (ending == ".png" || ending == ".PNG"))
            names.insert(entry.path().lexically_relative(folder));
    }
}

int compareFolders(const fs::path& expected, const fs::path& actual, const fs::path& diff, Tolerance tolerance,
                   std::ostream& output, std::ostream& errors) {
    std::set<fs::path> names;
    addPictures(names, expected);
    addPictures(names, actual);
    if (names.empty()) throw std::runtime_error("neither folder has a PNG file");
    int status = kSame;
    size_t passes = 0;
    for (const fs::path& name : names) {
        try {
            if (!exists(expected / name) || !exists(actual / name)) {
                output << "FAIL " << nameOf(actual / name)
                       << (exists(actual / name) ? ": unexpected\n" : ": missing\n");
            } else if (compareFiles(expected / name, actual / name, diff.empty() ? diff : diff / name, tolerance,
                                    output)) {
                ++passes;
                continue;
            }
            status = std::max(status, kDifferent);
        } catch (const std::runtime_error& error) {
            errors << "weft-compare: " << error.what() << '\n';
            status = kTrouble;
        }
    }
    output << passes << " passed, " << names.size() - passes << " failed\n";
    return status;
}

/// Whether one is the other, or lies inside it.
bool overlap(const fs::path& one, const fs::path& other) {
    const fs::path first = weakly_canonical(absolute(one));
    const fs::path second = weakly_canonical(absolute(other));
    const auto [a, b] = std::ranges::mismatch(first, second);
    return a == first.end() || b == second.end() || a->empty() || b->empty(); // A final slash leaves an empty part.
}

int compareArguments(std::vector<std::string>& arguments, std::ostream& output, std::ostream& errors) {
    std::vector<fs::path> inputs;
    std::vector<char*> named;
    for (std::string& argument : arguments) {
        if (argument.starts_with("--") || named.size() % 2 == 1)
            named.push_back(argument.data());
        else
            inputs.push_back(toPath(argument));
    }
    kit::Options options(named);
    const Tolerance tolerance{options.count("levels", 0, 0, 255), options.number("percent", 0, 0, 100)};
    const fs::path diff = toPath(options.text("diff"));
    options.finish();
    if (inputs.size() != 2) throw std::runtime_error("name two pictures or two folders: see --help");
    for (const fs::path& input : inputs) {
        if (!exists(input)) throw std::runtime_error(nameOf(input) + " does not exist");
        if (!diff.empty() && overlap(diff, input))
            throw std::runtime_error("--diff must lie apart from " + nameOf(input));
    }
    if (is_directory(inputs[0]) != is_directory(inputs[1]))
        throw std::runtime_error("a folder cannot be compared with a file");
    if (is_directory(inputs[0])) return compareFolders(inputs[0], inputs[1], diff, tolerance, output, errors);
    return compareFiles(inputs[0], inputs[1], diff, tolerance, output) ? kSame : kDifferent;
}

} // namespace

int run(std::vector<std::string> arguments, std::ostream& output, std::ostream& errors) {
    if (std::ranges::contains(arguments, "--help") || std::ranges::contains(arguments, "-h")) {
        output << kManual;
        return kSame;
    }
    try {
        return compareArguments(arguments, output, errors);
    } catch (const std::exception& error) {
        errors << "weft-compare: " << error.what() << '\n';
        return kTrouble;
    }
}

} // namespace compare
