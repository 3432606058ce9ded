#include "../../include/weft/weft.h"

#include <catch2/catch.hpp>

TEST_CASE("the public header tells Weft's DLLs from others") {
    REQUIRE(LoadLibraryA("dxgi.dll"));
    for (const char* dll : {"d3d11.dll", "dxgi.dll"}) {
        REQUIRE(weftVersionOf(dll));
        CHECK_THAT(weftVersionOf(dll), Catch::Matches(R"(\d+\.\d+\.\d+)"));
    }
    CHECK_FALSE(weftVersionOf("kernel32.dll"));
    CHECK_FALSE(weftVersionOf("absent.dll"));
}
