#include "compare/comparison.h"

#include <filesystem>
#include <iostream>

// Only wide arguments can name every file on Windows.
#ifdef _WIN32
int wmain(int argumentCount, wchar_t** arguments) {
#else
int main(int argumentCount, char** arguments) {
#endif
    std::vector<std::string> texts;
    for (int i = 1; i < argumentCount; ++i) {
        const std::u8string text = std::filesystem::path(arguments[i]).u8string();
        texts.emplace_back(text.begin(), text.end());
    }
    return compare::run(std::move(texts), std::cout, std::cerr);
}
