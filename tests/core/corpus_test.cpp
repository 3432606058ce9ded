#include "shader/dxbc.h"
#include "shader/dxbc_checksum.h"
#include "shader/dxbc_reader.h"
#include "support/compile_shader.h"

#include <catch2/catch.hpp>

#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

gsl::span<const std::byte> containerAt(const std::string& file, size_t start) {
    constexpr size_t kSizeOffset = 24;
    const auto bytes = gsl::as_bytes(gsl::span(file).subspan(start));
    return shader::WordReader(bytes).takeBytes(shader::WordReader(bytes, kSizeOffset).next());
}

} // namespace

// Real bytecode is not ours to commit, so this runs only on request.
TEST_CASE("Every DXBC container in the files under WEFT_CORPUS compiles on each lowering", "[.corpus]") {
    const char* folder = std::getenv("WEFT_CORPUS");
    REQUIRE(folder != nullptr);
    const jit::FloatMode mode;
    const jit::Isa isa = GENERATE(from_range(jit::kIsas));
    std::vector<std::pair<double, std::string>> times;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (!entry.is_regular_file()) continue;
        std::ifstream file(entry.path(), std::ios::binary);
        std::string bytes(std::istreambuf_iterator<char>(file), {});
        const size_t start = bytes.find("DXBC");
        if (start == std::string::npos || !bytes.contains('\0')) continue;
        // Some files of a corpus were edited after they were compiled.
        const shader::Checksum checksum = shader::computeChecksum(containerAt(bytes, start));
        std::memcpy(&bytes[start + shader::kChecksumOffset], checksum.data(), sizeof checksum);
        INFO(entry.path().string());
        CHECK_NOTHROW([&] {
            const BoundShader shader =
                withTypicalBindings(*makeRef<Shader>(linked(shader::parseDxbc(containerAt(bytes, start)))));
            double best = INFINITY;
            for (int i = 0; i < 3; ++i) {
                const std::clock_t before = std::clock();
                compile(shader, isa);
                best = std::min(best, 1000.0 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
            }
            times.emplace_back(best, entry.path().filename().string());
        }());
    }
    REQUIRE(!times.empty());
    std::ranges::sort(times);
    std::cout << lanesOf(isa) << " lanes: " << times.size() << " shaders, median " << times[times.size() / 2].first
              << " ms, worst " << times.back().first << " ms (" << times.back().second << ")\n";
}
