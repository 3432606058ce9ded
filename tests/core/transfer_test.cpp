#include "raster/streaming.h"
#include "support/rig.h"
#include "support/streaming.h"

#include <catch2/catch.hpp>
#include <gsl/util>

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

using namespace weft;
using namespace weft::raster;
using namespace weft::test;

namespace {

/// Has large images streamed or not, whatever the CPU.
auto forceStreaming(bool streams) {
    return gsl::finally([before = std::exchange(streamingPays, streams)] { streamingPays = before; });
}

} // namespace

TEST_CASE("texels of every size survive a trip through the tiles") {
    const Format format = GENERATE(Format::R8_UINT, Format::R16_UINT, Format::R32_UINT, Format::R32G32_UINT,
                                   Format::R32G32B32_UINT, Format::R32G32B32A32_UINT);
    const ResourceDesc desc{.format = format, .width = GENERATE(1U, 64U, 135U), .height = GENERATE(1U, 67U)};
    CAPTURE(format, desc.width, desc.height);
    std::vector<uint8_t> texels(size_t{desc.width} * desc.height * format::info(format).bytes);
    std::ranges::generate(texels, std::mt19937(1));
    Rig rig;
    const auto target = Rig::texture(desc);
    rig->blit(*target, *Rig::texture(desc, texels.data()));
    CHECK((rig.read<uint8_t>(target) == texels));
}

TEST_CASE("clears, updates and copies keep their order with draws") {
    Rig rig;
    const ResourceDesc desc{.format = Format::R8_UNORM, .width = 4, .height = 1};
    const auto first = Rig::texture(desc);
    const auto second = Rig::texture(desc);
    const Rect rect{3, 0, 9, 9};
    const std::byte seven{7};
    Rig::prepare(*rig, first.get());
    Rig::setBlend(*rig, {Blend::One, Blend::One});
    rig->clearColor(*first, {0.2F});
    rig->clearColor(*second, {1});
    Rig::fill(*rig, {0.2F});
    rig->copy(second->resource(), 0, {1, 0, 0}, first->resource(), 0, {0, 0, 0, 2, 1, 1});
    rig->update(first->resource(), 0, {0, 0, 0, 1, 1, 1}, {&seven, 1, 1});
    rig->clearColor(*first, {0}, {&rect, 1});
    Rig::fill(*rig, {0.2F});
    CHECK(rig.read<uint8_t>(first) == std::vector<uint8_t>{58, 153, 153, 51});
    CHECK(rig.read<uint8_t>(second) == std::vector<uint8_t>{255, 102, 102, 255});

    rig->copy(first->resource(), 0, {1, 0, 0}, first->resource(), 0, {0, 0, 0, 3, 1, 1});
    CHECK(rig.read<uint8_t>(first) == std::vector<uint8_t>{58, 58, 153, 153});
}

TEST_CASE("each draw sees its constants as they were, however they are changed") {
    Rig rig;
    const auto target = Rig::texture({.format = Format::R32G32_FLOAT});
    const auto dynamic = Rig::buffer(nullptr, 16, true);
    const auto plain = Rig::buffer(nullptr, 32);
    Rig::prepare(*rig, target.get());
    Rig::setBlend(*rig, {Blend::One, Blend::One});
    Rig::setPixelShader(
        *rig, R"(ps_4_0  dcl_constantbuffer cb0[2], immediateIndexed  dcl_constantbuffer cb1[1], immediateIndexed
                                 dcl_output o0.xy  add o0.x, cb0[0].x, cb0[1].x  mov o0.y, cb1[0].x  ret)");
    rig->setConstantBuffer(Stage::Pixel, 0, {dynamic.get()});
    rig->setConstantBuffer(Stage::Pixel, 1, {plain.get()});
    for (uint32_t i = 1; i <= 3000; ++i) {
        const std::array<float, 8> values{static_cast<float>(i), 0, 0, 0, -1};
        std::memcpy(rig->map(*dynamic, 0, command::MapMode::Discard, true)->data, values.data(), 16);
        rig->update(*plain, 0, {0, 0, 0, i % 2 ? 4U : 32U, 1, 1}, {reinterpret_cast<const std::byte*>(values.data())});
        Rig::fill(*rig, {});
    }
    CHECK(rig.read<float>(target) == std::vector<float>(2, 3000 * 3001 / 2.0F));
}

TEST_CASE("each generated level is the mean of the one above") {
    const uint32_t depth = GENERATE(1, 2);
    std::vector<float> texels(size_t{8} * depth);
    std::iota(texels.begin(), texels.end(), 0.0F);
    Rig rig;
    const auto texture = Rig::texture(
        {.format = Format::R32_FLOAT, .width = 4, .height = 2, .depth = depth, .levels = 3}, texels.data());
    rig->generateMips(*texture);
    const float deeper = depth == 1 ? 0 : 4;
    CHECK(rig.read<float>(texture, 1) == std::vector<float>{2.5F + deeper, 4.5F + deeper});
    CHECK(rig.read<float>(texture, 2) == std::vector<float>{3.5F + deeper});
}

TEST_CASE("a level of half the size has the mean of each four texels, in every layer") {
    const Format format =
        GENERATE(Format::R8_UNORM, Format::R8G8B8A8_UNORM, Format::R16G16B16A16_UNORM, Format::R32G32B32A32_FLOAT);
    const uint32_t width = GENERATE(1, 67);
    const uint32_t height = GENERATE(1, 69);
    const auto check = [&]<class Channel>(Channel /*kind*/) {
        const size_t channels = format::info(format).bytes / sizeof(Channel);
        const size_t row = 2 * width * channels;
        std::vector<Channel> texels(row * 2 * height);
        // Multiples of four have a whole mean.
        std::ranges::generate(texels, [random = std::mt19937(3)]() mutable { return Channel(random() % 64 * 4); });
        std::vector<Channel> means;
        for (size_t i = 0; i < width * height * channels; ++i) {
            const size_t texel = i / channels;
            const Channel* first = &texels[texel / width * 2 * row + texel % width * 2 * channels + i % channels];
            means.push_back((first[0] + first[channels] + first[row] + first[row + channels]) / 4);
        }
        for (const Settings& settings : everySetting()) {
            Rig rig(settings);
            const auto texture =
                Rig::texture({.format = format, .width = 2 * width, .height = 2 * height, .layers = 2, .levels = 2});
            Resource& resource = texture->resource();
            rig->update(
                resource, 2, resource.layout().bounds(0),
                {reinterpret_cast<const std::byte*>(texels.data()), static_cast<uint32_t>(row * sizeof(Channel))});
            rig->generateMips(*texture);
            CHECK((rig.read<Channel>(texture, 1) == std::vector<Channel>(means.size())));
            CHECK((rig.read<Channel>(texture, 3) == means));
        }
    };
    CAPTURE(format, width, height);
    switch (format::info(format).channels[0].bits) {
    case 8: return check(uint8_t{});
    case 16: return check(uint16_t{});
    default: return check(float{});
    }
}

TEST_CASE("a stretch to half the size converts, and can be sampled across the edge") {
    const Format format = GENERATE(Format::R32_FLOAT, Format::R32G32_FLOAT, Format::R16G16B16A16_FLOAT);
    constexpr uint32_t kWidth = 19;
    std::vector<float> ramp(size_t{kWidth} * 4);
    for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<float>(i % (size_t{kWidth} * 2));
    for (const Settings& settings : everySetting()) {
        Rig rig(settings);
        const auto half = Rig::texture({.format = format, .width = kWidth});
        rig->blit(*half, *Rig::texture({.format = Format::R32_FLOAT, .width = 2 * kWidth, .height = 2}, ramp.data()));

        const auto target = Rig::texture({.format = Format::R32_FLOAT});
        Rig::prepare(*rig, target.get());
        Rig::setPixelShader(*rig, R"(ps_5_0
            dcl_sampler s0, mode_default
            dcl_resource_texture2d (float,float,float,float) t0
            dcl_input_ps linear v1.xy
            dcl_output o0.xyzw
            sample o0.xyzw, v1.xyxx, t0.xyzw, s0
            ret)");
        rig->setView(Stage::Pixel, 0, half.get());
        rig->setSampler(Stage::Pixel, 0,
                        makeRef<Sampler>(SamplerDesc{.address = {Address::Wrap, Address::Wrap, Address::Wrap}}).get());
        Rig::fill(*rig, {0, 0.5F});
        CHECK(rig.read<float>(target)[0] == (0.5F + 36.5F) / 2);
    }
}

TEST_CASE("a download waits for drawing, and leaves the gaps between its rows alone") {
    const auto restore = forceStreaming(GENERATE(false, true));
    // Only the last is large enough to stream.
    const auto [width, height] = GENERATE(std::pair(5U, 130U), std::pair(700U, 130U), std::pair(2001U, 1600U));
    const ResourceDesc desc{.format = Format::R32_FLOAT, .width = width, .height = height, .depth = 2};
    std::vector<float> texels(size_t{width} * desc.height * desc.depth);
    std::iota(texels.begin(), texels.end(), 0.0F);
    Rig rig;
    const auto volume = Rig::texture(desc, texels.data());
    Rig::prepare(*rig, volume.get());
    Rig::fill(*rig, {-2});

    const uint32_t pitch = width + 3;
    std::vector<float> expected(size_t{pitch} * desc.height * desc.depth, -1);
    std::vector<float> found = expected;
    rig->download(volume->resource(), 0,
                  {reinterpret_cast<std::byte*>(found.data()), pitch * 4, pitch * 4 * desc.height});
    for (size_t i = 0; i < texels.size(); ++i)
        expected[i / width * pitch + i % width] = i < texels.size() / 2 ? -2 : texels[i];
    CHECK((found == expected));
}

TEST_CASE("a resolve averages the samples, during a pass or after it") {
    const bool flushes = GENERATE(false, true);
    Rig rig;
    const auto samples = Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = 70, .height = 3, .samples = 4});
    const auto resolved = Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = 70, .height = 3});
    const auto presented = Rig::texture({.format = Format::B8G8R8X8_UNORM, .width = 9, .height = 2});
    Rig::prepare(*rig, samples.get());
    rig->clearColor(*samples, {0, 1, 0, 0});
    rig->setBlend({.sampleMask = 4});
    Rig::fill(*rig, {0.8F, 1, 0, 0});
    if (flushes) rig->flush();
    rig->resolve(resolved->resource(), 0, samples->resource(), 0, Format::R8G8B8A8_UNORM);
    rig->blit(*presented, *samples);
    CHECK(rig.read(resolved) == std::vector<uint32_t>(210, 0x0000ff33));
    CHECK(rig.read(presented) == std::vector<uint32_t>(18, 0x0033ff00));
}

TEST_CASE("a large update is read before the call returns, whatever is in flight") {
    const auto restore = forceStreaming(GENERATE(false, true));
    const bool draws = GENERATE(false, true);
    const ResourceDesc desc{.format = Format::R32_UINT, .width = GENERATE(301U, 1000U), .height = 600};
    Rig rig;
    const auto texture = Rig::texture(desc);
    const auto other = Rig::texture({.format = Format::R8_UNORM});
    Rig::prepare(*rig, other.get());
    if (draws) Rig::fill(*rig, {});

    std::vector<uint32_t> texels(size_t{desc.width} * desc.height);
    std::iota(texels.begin(), texels.end(), 1);
    std::vector<uint32_t> expected = texels;
    for (size_t i = 0; i < expected.size(); i += desc.width) expected[i] = 0;
    rig->update(texture->resource(), 0, {1, 0, 0, desc.width, desc.height, 1},
                {reinterpret_cast<const std::byte*>(&texels[1]), desc.width * 4});
    std::ranges::fill(texels, 0);
    CHECK((rig.read(texture) == expected));
}

TEST_CASE("a large buffer is copied whole, from any offset") {
    const auto restore = forceStreaming(GENERATE(false, true));
    std::vector<std::byte> bytes(3'000'001);
    std::ranges::generate(bytes, [random = std::mt19937(2)]() mutable { return static_cast<std::byte>(random()); });
    Rig rig;
    const auto target = Rig::buffer(nullptr, bytes.size());
    rig->copy(*target, 0, {3, 0, 0}, *Rig::buffer(bytes), 0, {5, 0, 0, static_cast<uint32_t>(bytes.size()), 1, 1});
    std::vector<std::byte> expected(bytes.size());
    std::copy(bytes.begin() + 5, bytes.end(), expected.begin() + 3);
    CHECK((rig.readBytes(*target) == expected));
}

TEST_CASE("a target that is larger than any cache keeps every texel") {
    const auto restore = forceStreaming(GENERATE(false, true));
    const ResourceDesc desc{.format = Format::R32G32_FLOAT, .width = 2051, .height = 1601};
    Rig rig;
    const auto target = Rig::texture(desc);
    Rig::prepare(*rig, target.get());
    Rig::fill(*rig, {2, 2});
    CHECK(std::ranges::count(rig.read<float>(target), 2.0F) == 2051 * 1601 * 2);
    rig->clearColor(*target, {3, 3});
    CHECK(std::ranges::count(rig.read<float>(target), 3.0F) == 2051 * 1601 * 2);
}
