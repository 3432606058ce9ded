#include "compare/comparison.h"
#include "kit/image.h"

#include <catch2/catch.hpp>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace compare {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using kit::Pixel;

/// A scratch folder that is the working directory.
class Bench {
public:
    Bench() {
        create_directories(folder_ / "golden/sub");
        create_directories(folder_ / "new/sub");
        current_path(folder_);
    }
    ~Bench() {
        current_path(before_);
        remove_all(folder_);
    }

    /// A grey picture of 100 pixels, of which one is brighter by so many levels.
    static void paint(const std::string& path, int brighter, glm::ivec2 size = {10, 10}) {
        kit::Image image = kit::paint(size, [](glm::ivec2) { return glm::vec4(0.5F); });
        image.at({3, 4}).g += brighter;
        kit::writePng(image, path);
    }

    int status(const std::vector<std::string>& arguments) {
        std::ostringstream text;
        const int result = run(arguments, text, text);
        said = text.str();
        return result;
    }

    std::string said;

private:
    fs::path before_ = fs::current_path();
    fs::path folder_ = fs::temp_directory_path() / ("weft-compare-" + std::to_string(std::random_device()()));
};

TEST_CASE_METHOD(Bench, "one level of one pixel fails, and is marked in the difference") {
    paint("a.png", 0);
    paint("same \u00fc.png", 0);
    paint("b.png", 1);
    CHECK(status({"a.png", "same \u00fc.png", "--diff", "diff.png"}) == kSame);
    CHECK_FALSE(fs::exists("diff.png"));
    CHECK(status({"--diff", "diff.png", "a.png", "b.png"}) == kDifferent);
    CHECK_THAT(said, Contains("1 pixels (1%)"));
    const kit::Image diff = kit::readPng("diff.png");
    CHECK(diff.clamped({3, 4}) == Pixel(255, 0, 0, 255));
    CHECK(std::ranges::count(diff.pixels, Pixel(255, 0, 0, 255)) == 1);
}

TEST_CASE_METHOD(Bench, "a tolerance includes its limit") {
    paint("a.png", 0);
    paint("b.png", 5);
    CHECK(status({"a.png", "b.png", "--levels", "5"}) == kSame);
    CHECK(status({"a.png", "b.png", "--levels", "4"}) == kDifferent);
    CHECK(status({"a.png", "b.png", "--percent", "1"}) == kSame);
    CHECK(status({"a.png", "b.png", "--percent", "0.99"}) == kDifferent);
}

TEST_CASE_METHOD(Bench, "another size fails at any tolerance") {
    paint("a.png", 0);
    paint("b.png", 0, {12, 10});
    CHECK(status({"a.png", "b.png", "--percent", "100", "--diff", "diff.png"}) == kDifferent);
    CHECK_THAT(said, Contains("12x10 pixels, not 10x10"));
    CHECK(kit::readPng("diff.png").clamped({11, 0}) == Pixel(255, 0, 0, 255));
}

TEST_CASE_METHOD(Bench, "folders must have the same pictures") {
    CHECK(status({"golden", "new"}) == kTrouble);
    for (const char* path : {"golden/1.png", "new/1.png", "golden/sub/2.png", "new/sub/2.png"}) paint(path, 0);
    CHECK(status({"golden", "new/"}) == kSame);
    CHECK_THAT(said, Contains("2 passed, 0 failed"));

    paint("new/sub/2.png", 9);
    paint("golden/3.png", 0);
    paint("new/4.png", 0);
    CHECK(status({"golden", "new", "--diff", "diffs"}) == kDifferent);
    CHECK_THAT(said, Contains("new/3.png: missing") && Contains("new/4.png: unexpected") && Contains("3 failed"));
    CHECK(fs::exists("diffs/sub/2.png"));
    CHECK_FALSE(fs::exists("diffs/1.png"));

    std::ofstream("new/1.png") << "no picture";
    CHECK(status({"golden", "new"}) == kTrouble);
    CHECK_THAT(said, Contains("cannot read new/1.png") && Contains("new/4.png: unexpected"));
}

TEST_CASE_METHOD(Bench, "a bad command line is trouble, and overwrites nothing") {
    paint("golden/a.png", 0);
    paint("new/a.png", 1);
    CHECK(status({"golden/a.png", "new/a.png", "--diff", "./golden/a.png"}) == kTrouble);
    CHECK(status({"golden", "new", "--diff", "golden/"}) == kTrouble);
    CHECK(status({"golden", "new", "--diff", "."}) == kTrouble);
    CHECK(kit::readPng("golden/a.png").clamped({3, 4}).g == 128);
    CHECK(status({"golden"}) == kTrouble);
    CHECK(status({"golden", "absent"}) == kTrouble);
    CHECK(status({"golden", "new/a.png"}) == kTrouble);
    CHECK(status({"golden", "new", "--levels", "256"}) == kTrouble);
    CHECK(status({"golden", "new", "--level", "1"}) == kTrouble);
}

} // namespace
} // namespace compare
