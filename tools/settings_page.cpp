// weft_settings_page check|update PAGE: keeps the table in docs/settings.md the same as the one in the code.

#include "platform/settings_table.h"

#include <fstream>
#include <iostream>
#include <sstream>

int main(int argumentCount, char** arguments) {
    const std::string_view command = argumentCount == 3 ? arguments[1] : "";
    if (command != "check" && command != "update") {
        std::cerr << "usage: weft_settings_page check|update PAGE\n";
        return EXIT_FAILURE;
    }
    const char* path = arguments[2];
    const std::string page = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    const size_t start = page.find("| Key |");
    const size_t end = page.find("\n\n", start);
    if (end == std::string::npos) {
        std::cerr << path << " has no table of keys with a blank line after it\n";
        return EXIT_FAILURE;
    }
    const std::string current = page.substr(0, start) + weft::settingsAsMarkdown() + page.substr(end + 1);
    if (page == current || (command == "update" && std::ofstream(path) << current << std::flush)) return EXIT_SUCCESS;
    std::cerr << path << " is out of date: run " << arguments[0] << " update " << path << '\n';
    return EXIT_FAILURE;
}
