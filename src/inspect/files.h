#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::inspect {

/// Packed rows of red, green and blue bytes, from the top.
struct Picture {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<uint8_t> bytes;
};

// These make the folder if need be. A file appears whole or not at all; a failure is logged.
void writeFile(const std::string& folder, const std::string& name, std::string_view bytes);
void writePng(const std::string& folder, const std::string& name, const Picture& picture);
bool hasFailedToWrite();

/// With zeros before it, so that names sort in order.
std::string padded(uint64_t number, int digits);

} // namespace weft::inspect
