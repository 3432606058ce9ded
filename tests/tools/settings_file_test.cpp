#include "platform/settings_file.h"

#include <catch2/catch.hpp>

namespace weft {
namespace {

TEST_CASE("a weft.toml that nests deeply enough to overflow a stack is refused", "[settings]") {
    std::string key = "a";
    for (int i = 0; i < 30'000; ++i) key += ".a";
    CHECK_THROWS_WITH(parseSettingsFile("threads = 2\n" + key + " = 1"), "line 2: it has too many dots");
    CHECK_THROWS_WITH(parseSettingsFile("log = " + std::string(100, '[') + std::string(100, ']')),
                      Catch::Contains("nested"));
}

} // namespace
} // namespace weft
