#include "platform/settings.h"

#include "platform/host.h"
#include "platform/log.h"
#include "platform/settings_table.h"

#include <fstream>

namespace weft {
namespace {

SettingsDraft readFile() {
    constexpr size_t kMostBytes = 64 << 10;
    SettingsDraft draft;
    const std::filesystem::path folder = programFolder();
    std::ifstream file(folder / "weft.toml", std::ios::binary);
    std::error_code ignored;
    if (!file) {
        if (exists(folder / "weft.toml", ignored)) {
            draft.problems.emplace_back("weft.toml is ignored: it cannot be read");
        } else if (exists(folder / "weft.toml.txt", ignored)) { // Notepad adds this ending, and Explorer hides it.
            draft.problems.emplace_back("weft.toml.txt is ignored: rename it to weft.toml");
        }
        return draft;
    }
    std::string bytes(kMostBytes + 1, '\0');
    bytes.resize(static_cast<size_t>(file.read(bytes.data(), std::ssize(bytes)).gcount()));
    if (bytes.size() > kMostBytes) {
        draft.problems.emplace_back("weft.toml is ignored: it is larger than 64 KB");
    } else {
        draft.applyFile(bytes, folder);
    }
    return draft;
}

SettingsDraft readAll() {
    // Read once, to keep creating a device quick. Never destroyed: a program may create one while it exits.
    static const SettingsDraft& file = *new SettingsDraft(readFile());
    std::vector<NamedValue> variables;
    for (const std::string& entry : weftVariables()) {
        const size_t equals = entry.find('=');
        if (equals != std::string::npos) variables.push_back({entry.substr(0, equals), entry.substr(equals + 1)});
    }
    SettingsDraft draft = file;
    draft.applyVariables(variables);
    return draft;
}

} // namespace

Settings readSettings() {
    SettingsDraft draft = readAll();
    for (const std::string& problem : draft.problems) logOnce(problem);
    return std::move(draft.settings);
}

const Settings& processSettings() {
    static const Settings& settings = *new Settings(readAll().settings);
    return settings;
}

} // namespace weft
