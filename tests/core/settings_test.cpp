#include "platform/host.h"
#include "platform/settings_table.h"

#include <catch2/catch.hpp>

namespace weft {
namespace {

using Lines = std::vector<std::string>;

SettingsDraft fromFile(std::string_view bytes) {
    SettingsDraft draft;
    draft.applyFile(bytes, "game");
    return draft;
}

SettingsDraft fromVariable(const std::string& name, const std::string& value) {
    SettingsDraft draft;
    draft.applyVariables({{name, value}});
    return draft;
}

std::string utf16(std::u16string_view text, bool bigEndian) {
    std::string bytes;
    for (const char16_t unit : text) {
        bytes += static_cast<char>(bigEndian ? unit >> 8 : unit);
        bytes += static_cast<char>(bigEndian ? unit : unit >> 8);
    }
    return bytes;
}

TEST_CASE("weft.toml works as Notepad saves it", "[settings]") {
    const std::u16string text = u"\ufeffthreads = 3\r\ncapture = 'Bilder \u00fc\U0001f3ae'\r\n";
    const std::string utf8 = toUtf8(text);
    const SettingsDraft draft =
        fromFile(GENERATE_REF(as<std::string>(), utf8, utf8.substr(3), utf16(text, false), utf16(text, true)));
    CHECK(draft.problems.empty());
    CHECK(draft.settings.threads == 3);
    CHECK(toPath(draft.settings.captureFolder) == std::filesystem::path("game") / u"Bilder \u00fc\U0001f3ae");
}

TEST_CASE("each kind of value reaches its setting", "[settings]") {
    const auto [settings, problems] = fromFile("memory_mb = 8192\nvendor_id = 0x10de\ndevice_id = '0x1f'\n"
                                               "overlay = true\ncapture_frames = [2, '5-7', '9-']\nlog = '/a.log'");
    CHECK(problems.empty());
    CHECK(settings.memoryLimit == uint64_t{8} << 30);
    CHECK(settings.vendorId == 0x10de);
    CHECK(settings.deviceId == 0x1f);
    CHECK(settings.overlay);
    CHECK(settings.logFile == "/a.log");
    REQUIRE(settings.captureFrames.size() == 3);
    CHECK(settings.captureFrames[0].last == 2);
    CHECK(settings.captureFrames[1].first == 5);
    CHECK(settings.captureFrames[1].last == 7);
    CHECK(settings.captureFrames[2].last > 1'000'000'000);
}

TEST_CASE("a variable overrides the file, unless it is empty or bad", "[settings]") {
    SettingsDraft draft = fromFile("threads = 3\nmax_fps = 30\nexit_after = 5\noverlay = true");
    draft.applyVariables(
        {{"WEFT_THREADS", "4"}, {"WEFT_MAX_FPS", ""}, {"WEFT_EXIT_AFTER", "x"}, {"Weft_Overlay", "0"}});
    CHECK(draft.settings.threads == 4);
    CHECK(draft.settings.maxFps == 30);
    CHECK(draft.settings.exitAfter == 5);
    CHECK_FALSE(draft.settings.overlay);
    CHECK(draft.problems.size() == 1);
}

TEST_CASE("what is misspelt or bad is named, and the rest still applies", "[settings]") {
    const SettingsDraft draft = fromFile("thraeds = 3\nmax_fps = 30\nthreads = 257");
    CHECK(draft.settings.maxFps == 30);
    CHECK(draft.settings.threads == 0);
    CHECK(draft.problems ==
          Lines{"weft.toml: thraeds is ignored: there is no such setting",
                "weft.toml: threads is ignored: it must be a whole number from 1 to 256, not \"257\""});
    CHECK(fromVariable("WEFT_THRAEDS", "1").problems == Lines{"WEFT_THRAEDS is ignored: there is no such setting"});
    CHECK_THAT(fromFile(R"(dump = "C:\temp")").problems.at(0), Catch::Contains("single quotes"));
    CHECK_THAT(fromVariable("WEFT_DEBUG", "a\nb").problems.at(0), Catch::Contains("\"a?b\""));
    for (const char* frames : {"0", "3-2", "1,,2", "-4", "1-2-3", "99999999999999999999"}) {
        CHECK(fromVariable("WEFT_CAPTURE_FRAMES", frames).problems.size() == 1);
    }
}

TEST_CASE("a file that is not TOML is ignored, with its line", "[settings]") {
    const SettingsDraft draft = fromFile(GENERATE("threads = 2\nisa = avx2", "threads = 2\n[weft]\ndebug = true"));
    CHECK(draft.settings.threads == 0);
    CHECK_THAT(draft.problems.at(0), Catch::StartsWith("weft.toml is ignored: line 2: "));
    CHECK(fromFile(utf16(u"\ufefflog = '\xd800'", false)).problems.size() == 1);
}

} // namespace
} // namespace weft
