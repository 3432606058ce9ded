#include "platform/settings_table.h"

#include "platform/host.h"
#include "platform/settings_file.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <functional>
#include <limits>
#include <sstream>

namespace weft {
namespace {

/// What a setting accepts, in words and in code. `assign` changes nothing and returns false if the text is bad.
struct Kind {
    std::string values;
    std::function<bool(Settings&, const std::string& text, const std::filesystem::path& base)> assign;
};

struct Setting {
    std::string_view key;
    Kind kind;
    std::string_view byDefault;
    std::string_view effect;
};

constexpr uint64_t kLastFrame = std::numeric_limits<uint32_t>::max();

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string inCapitals(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    return text;
}

bool isControl(unsigned char c) { return c < ' ' || c == 0x7f; }

/// Users' text, for one line of the log.
std::string printable(std::string text) {
    std::ranges::replace_if(text, isControl, '?');
    return text;
}

std::optional<uint64_t> parseNumber(std::string_view text, uint64_t least, uint64_t most) {
    text = trimmed(text);
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    if (hexadecimal) text.remove_prefix(2);
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, hexadecimal ? 16 : 10);
    if (error != std::errc{} || end != text.data() + text.size() || number < least || number > most) return {};
    return number;
}

template <class Number = uint64_t, class Member>
Kind number(Member Settings::* member, uint64_t least, uint64_t most, uint64_t unit = 1) {
    return {"a whole number from " + std::to_string(least) + " to " + std::to_string(most),
            [=](Settings& settings, const std::string& text, const std::filesystem::path&) {
                const auto value = parseNumber(text, least, most);
                if (value) settings.*member = static_cast<Number>(*value * unit);
                return value.has_value();
            }};
}

Kind megabytes(uint64_t Settings::* member, uint64_t least) { return number(member, least, 1U << 24, 1U << 20); }

Kind frame(uint64_t Settings::* member) { return {"a frame's number, from 1", number(member, 1, kLastFrame).assign}; }

Kind pciId(std::optional<uint32_t> Settings::* member) {
    return {"a number from 0 to 0xffff", number<uint32_t>(member, 0, 0xffff).assign};
}

Kind flag(bool Settings::* member) {
    return {"true or false, or 1 or 0", [=](Settings& settings, const std::string& text, const std::filesystem::path&) {
                const std::string word = inCapitals(std::string(trimmed(text)));
                const bool on = word == "TRUE" || word == "1";
                if (!on && word != "FALSE" && word != "0") return false;
                settings.*member = on;
                return true;
            }};
}

Kind line(std::string Settings::* member, std::string values) {
    return {std::move(values), [=](Settings& settings, const std::string& text, const std::filesystem::path&) {
                if (std::ranges::any_of(text, isControl)) return false;
                settings.*member = trimmed(text);
                return true;
            }};
}

Kind path(std::string Settings::* member) {
    return {"a path (in the file, in single quotes)",
            [=](Settings& settings, const std::string& text, const std::filesystem::path& base) {
                // Between double quotes, TOML reads the \t of "C:\temp" as a tab.
                if (std::ranges::any_of(text, isControl)) return false;
                // A Unix path under Wine has no drive, and must not be given the folder's.
                const bool relative = !text.empty() && !base.empty() && !toPath(text).has_root_path();
                settings.*member = relative ? toUtf8(base / toPath(text)) : text;
                return true;
            }};
}

Kind frames(std::vector<FrameRange> Settings::* member) {
    return {"frames and ranges, such as 1,10-20,100-",
            [=](Settings& settings, const std::string& text, const std::filesystem::path&) {
                std::vector<FrameRange> ranges;
                std::istringstream list(text);
                for (std::string item; std::getline(list, item, ',');) {
                    const size_t dash = item.find('-');
                    const auto first = parseNumber(item.substr(0, dash), 1, kLastFrame);
                    if (!first) return false;
                    const std::string rest = dash == std::string::npos ? item : item.substr(dash + 1);
                    const auto last = trimmed(rest).empty() ? kLastFrame : parseNumber(rest, *first, kLastFrame);
                    if (!last) return false;
                    ranges.push_back({*first, *last});
                }
                settings.*member = std::move(ranges);
                return true;
            }};
}

const std::vector<Setting>& table() {
    // Never destroyed: a program may create a device while it exits.
    static const auto& settings = *new std::vector<Setting>{
        {"threads", number<uint32_t>(&Settings::threads, 1, 256), "one a core",
         "Worker threads. With 1 there are none, and rendering runs on the program's own thread"},
        {"isa", line(&Settings::isa, "avx512, avx2 or sse4.1"), "the CPU's best",
         "The instruction set of generated code. If the CPU lacks it, or the name is unknown, creating the device "
         "fails and says why"},
        {"memory_mb", megabytes(&Settings::memoryLimit, 1), "no limit",
         "Bounds the memory of the process's resources, commands and passes. Past it, allocations fail as if memory "
         "had run out"},
        {"texture_cache_mb", megabytes(&Settings::textureCacheLimit, 0), "0: Weft chooses",
         "Bounds the memory of decoded copies of compressed textures"},
        {"hang_timeout", number<uint32_t>(&Settings::hangTimeoutSeconds, 0, 1'000'000), "60",
         "Seconds after which one run of a shader's loop that has not ended removes the device. 0 waits for ever"},
        {"max_fps", number<uint32_t>(&Settings::maxFps, 0, 10'000), "0: no cap",
         "Present waits, so that the program shows at most this many frames a second"},
        {"vendor_id", pciId(&Settings::vendorId), "0x5746", "The adapter's vendor, for games that reject unknown ones"},
        {"device_id", pciId(&Settings::deviceId), "1", "The adapter's device"},
        {"adapter_name", line(&Settings::adapterName, "one line of text"), "Weft", "The adapter's description"},
        {"video_memory_mb", megabytes(&Settings::videoMemory, 1), "half the RAM, up to 2047 (1024 as x86)",
         "The video memory that the adapter reports. It limits nothing"},
        {"log", path(&Settings::logFile), "none", "A file that gets the log's lines, as standard error does"},
        {"debug", flag(&Settings::debug), "false", "Turns the debug layer on, whatever flags the program passes"},
        {"fail_on_error", flag(&Settings::failOnError), "false",
         "Turns the [debug layer](debugging.md) on, and ends the process with status 70 at its first error"},
        {"trace", path(&Settings::traceFile), "none",
         "A file for a [trace](tracing.md) of the work, which Perfetto opens"},
        {"dump", path(&Settings::dumpFolder), "none",
         "An existing folder for generated code: `ADDRESS.bin` for each kernel, and `kernels.map` in the form that "
         "`perf` reads. Each shader goes there too, as bytecode and, if the system's `D3DDisassemble` gives one, as a "
         "listing"},
        {"capture", path(&Settings::captureFolder), "none",
         "A folder, made if need be, for [presented frames](ci.md#capture) as `frame-000001.png` and so on"},
        {"capture_frames", frames(&Settings::captureFrames), "those of `exit_after` and `capture_draws`, or else all",
         "Which frames `capture` writes"},
        {"capture_draws", frame(&Settings::captureDraws), "none",
         "In this frame, the render targets are written to the `capture` folder after each draw"},
        {"exit_after", frame(&Settings::exitAfter), "never", "Ends the process once this frame is presented"},
        {"overlay", flag(&Settings::overlay), "false", "Shows frame times and counts in a corner of the window"},
    };
    return settings;
}

std::string keyOf(const Setting& setting) { return std::string(setting.key); }
std::string variableOf(const Setting& setting) { return "WEFT_" + inCapitals(keyOf(setting)); }

void apply(SettingsDraft& draft, const NamedValue& entry, std::string (*nameOf)(const Setting&), const char* origin,
           const std::filesystem::path& base) {
    const auto setting = std::ranges::find(table(), entry.name, nameOf);
    const std::string ignored = origin + printable(entry.name) + " is ignored: ";
    if (setting == table().end()) {
        draft.problems.push_back(ignored + "there is no such setting");
    } else if (!setting->kind.assign(draft.settings, entry.value, base)) {
        draft.problems.push_back(ignored + "it must be " + setting->kind.values + ", not \"" + printable(entry.value) +
                                 '"');
    }
}

} // namespace

void SettingsDraft::applyFile(std::string_view bytes, const std::filesystem::path& folder) {
    try {
        for (const NamedValue& entry : parseSettingsFile(bytes)) apply(*this, entry, keyOf, "weft.toml: ", folder);
    } catch (const std::runtime_error& error) {
        problems.push_back("weft.toml is ignored: " + printable(error.what()));
    }
}

void SettingsDraft::applyVariables(const std::vector<NamedValue>& variables) {
    for (const NamedValue& variable : variables) {
        // Windows does not tell the cases of a variable's name apart.
        if (!variable.value.empty()) apply(*this, {inCapitals(variable.name), variable.value}, variableOf, "", {});
    }
}

std::string settingsAsMarkdown() {
    std::ostringstream text;
    text << "| Key | Variable | Value | Default | Effect |\n|---|---|---|---|---|\n";
    for (const Setting& setting : table()) {
        text << "| `" << setting.key << "` | `" << variableOf(setting) << "` | " << setting.kind.values << " | "
             << setting.byDefault << " | " << setting.effect << " |\n";
    }
    return text.str();
}

} // namespace weft
