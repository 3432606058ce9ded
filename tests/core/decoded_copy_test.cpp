#include "format/blocks.h"
#include "support/rig.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

/// A BC1 texture, with the blocks that each of its subresources should hold.
struct Compressed {
    Ref<View> view = Rig::texture({.format = Format::BC1_UNORM, .width = 340, .height = 236, .layers = 2, .levels = 9});
    const Layout& layout = view->resource().layout();
    std::vector<std::vector<std::byte>> blocks{layout.subresourceCount()};

    void scramble(Rig& rig, uint32_t subresource, std::mt19937& random) {
        const Extent extent = layout.extent(layout.bounds(subresource));
        blocks[subresource].resize(size_t{extent.rowBytes} * extent.rows);
        std::ranges::generate(blocks[subresource], [&] { return static_cast<std::byte>(random()); });
        rig->update(view->resource(), subresource, layout.bounds(subresource),
                    {blocks[subresource].data(), extent.rowBytes});
    }

    [[nodiscard]] std::vector<uint32_t> expected(uint32_t subresource) const {
        const Box bounds = layout.bounds(subresource);
        const size_t rowBytes = layout.extent(bounds).rowBytes;
        const size_t paddedWidth = rowBytes / 2;
        std::vector<uint32_t> rows(paddedWidth * 4);
        std::vector<uint32_t> texels;
        for (size_t y = 0; y < bounds.bottom; ++y) {
            format::decodeBlocks(Format::BC1_UNORM, gsl::span(blocks[subresource]).subspan(y / 4 * rowBytes, rowBytes),
                                 reinterpret_cast<std::byte*>(rows.data()), paddedWidth * 4);
            std::copy_n(&rows[y % 4 * paddedWidth], bounds.right, std::back_inserter(texels));
        }
        return texels;
    }

    std::vector<uint32_t> drawn(Rig& rig, uint32_t subresource) const {
        const Box bounds = layout.bounds(subresource);
        const auto target =
            Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = bounds.right, .height = bounds.bottom});
        Rig::prepare(*rig, target.get());
        Rig::setPixelShader(*rig, R"(ps_4_0  dcl_resource_texture2darray (float,float,float,float) t0
            dcl_input_ps_siv linear noperspective v0.xy, position  dcl_input_ps constant v1.zw  dcl_output o0.xyzw
            dcl_temps 1  ftoi r0.xy, v0.xyxx  ftoi r0.zw, v1.xxzw  ld o0, r0, t0  ret)");
        rig->setView(Stage::Pixel, 0, view.get());
        const std::div_t place = std::div(static_cast<int>(subresource), static_cast<int>(layout.desc().levels));
        Rig::fill(*rig, {0, 0, static_cast<float>(place.quot), static_cast<float>(place.rem)});
        return rig.read(target);
    }
};

} // namespace

TEST_CASE("compressed levels read the same in any order, between updates, and past the cache's limit") {
    const uint64_t limit = GENERATE(0, 1, 2 << 20);
    CAPTURE(limit);
    Rig rig({.threads = 4, .textureCacheLimit = limit});
    std::mt19937 random(5);
    std::array<Compressed, 3> textures;
    for (Compressed& texture : textures) {
        for (uint32_t i = 0; i < texture.blocks.size(); ++i) texture.scramble(rig, i, random);
    }
    for (int step = 0; step < 40; ++step) {
        Compressed& texture = textures[random() % textures.size()];
        texture.scramble(rig, random() % texture.blocks.size(), random);
        const uint32_t subresource = random() % texture.blocks.size();
        CAPTURE(step, subresource);
        REQUIRE((texture.drawn(rig, subresource) == texture.expected(subresource)));
    }
}
