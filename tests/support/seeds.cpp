#include "support/seeds.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace weft::test {

void keepAsSeed(const char* kind, gsl::span<const std::byte> shader) {
    constexpr size_t kLargest = 2048;
    static const char* const kFolder = std::getenv("FUZZ_SEEDS");
    if (!kFolder || shader.size() > kLargest) return;
    const std::string_view bytes(reinterpret_cast<const char*>(shader.data()), shader.size());
    const std::string name = std::to_string(std::hash<std::string_view>{}(bytes));
    std::ofstream(std::filesystem::path(kFolder) / kind / name, std::ios::binary) << bytes;
}

} // namespace weft::test
