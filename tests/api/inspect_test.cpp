#include "../../include/weft/weft.h"
#include "d3d9_gpu.h"
#include "host.h"
#include "kit/image.h"
#include "window.h"

#include <bit>
#include <fstream>

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

/// A folder that Weft has to make.
class Output {
public:
    ~Output() { remove_all(path); }

    [[nodiscard]] Names names() const {
        Names found;
        for (const auto& entry : fs::directory_iterator(path)) found.push_back(entry.path().filename().string());
        std::ranges::sort(found);
        return found;
    }
    [[nodiscard]] kit::Image image(const std::string& name) const { return kit::readPng((path / name).string()); }
    [[nodiscard]] uint32_t pixel(const std::string& name) const {
        return std::bit_cast<uint32_t>(image(name).clamped({5, 5}));
    }

    const fs::path path = temporaryPath("capture");
};

WeftStatistics statisticsOf(IUnknown* device, WeftSpan span) {
    WeftStatistics statistics{};
    succeed(weftGetStatistics(device, span, &statistics));
    return statistics;
}

} // namespace

TEST_CASE("presents three colours in turn", "[.child]") {
    const Gpu gpu;
    const Window window;
    const auto chain = makeChain(gpu.device.Get(), window.handle);
    for (int frame = 0; frame < 100; ++frame) presentColor(chain.Get(), std::array{kRed, kGreen, kBlue}.at(frame % 3));
    FAIL("the process has not ended");
}

TEST_CASE("presents three colours in turn in Direct3D 9", "[.child]") {
    const d3d9::Gpu gpu;
    for (int frame = 0; frame < 100; ++frame) {
        gpu.clear(std::array{d3d9::kRed, d3d9::kGreen, d3d9::kBlue}.at(frame % 3));
        succeed(gpu->Present(nullptr, nullptr, nullptr, nullptr));
    }
    FAIL("the process has not ended");
}

TEST_CASE("Chosen frames are captured without the overlay, and the process ends after the last", "[inspect]") {
    const std::string child =
        GENERATE("presents three colours in turn", "presents three colours in turn in Direct3D 9");
    const Output output;
    Variables variables{{"WEFT_CAPTURE", output.path.string()}, {"WEFT_EXIT_AFTER", "6"}, {"WEFT_OVERLAY", "1"}};

    SECTION("a list") {
        variables["WEFT_CAPTURE_FRAMES"] = "1,5-";
        CHECK(runChild(child, variables).status == 0);
        REQUIRE(output.names() == Names{"frame-000001.png", "frame-000005.png", "frame-000006.png"});
        CHECK(output.pixel("frame-000001.png") == packed(kRed));
        CHECK(output.pixel("frame-000005.png") == packed(kGreen));
        CHECK(output.pixel("frame-000006.png") == packed(kBlue));
    }
    SECTION("by default the last") {
        CHECK(runChild(child, variables).status == 0);
        CHECK(output.names() == Names{"frame-000006.png"});
    }
    SECTION("a folder that cannot be made") {
        std::ofstream(output.path) << "a file";
        const ChildResult result = runChild(child, variables);
        CHECK(result.status == 74);
        CHECK_THAT(result.output, Catch::Contains("cannot write in the folder"));
    }
}

TEST_CASE("draws in each of three frames", "[.child]") {
    const Gpu gpu;
    const Window window;
    const auto chain = makeChain(gpu.device.Get(), window.handle);
    const auto multisampled = [&](UINT bind, DXGI_FORMAT format) {
        D3D11_TEXTURE2D_DESC desc = textureDesc(bind, format);
        desc.SampleDesc.Count = 4;
        return gpu.texture(desc);
    };
    const auto color = gpu.targetView(multisampled(D3D11_BIND_RENDER_TARGET, DXGI_FORMAT_R16G16B16A16_FLOAT).Get());
    const auto integers = gpu.targetView(multisampled(D3D11_BIND_RENDER_TARGET, DXGI_FORMAT_R16G16_UINT).Get());
    ComPtr<ID3D11DepthStencilView> depth;
    succeed(gpu.device->CreateDepthStencilView(
        multisampled(D3D11_BIND_DEPTH_STENCIL, DXGI_FORMAT_D24_UNORM_S8_UINT).Get(), nullptr, depth.GetAddressOf()));

    const auto deferred = gpu.deferred();
    const std::array targets{color.Get(), integers.Get()};
    const D3D11_VIEWPORT leftHalf{0, 0, Gpu::kSize / 2.0F, Gpu::kSize, 0.25F, 0.25F};
    gpu.bind(deferred.Get(), gpu.constants({0, 0.5F, 0, 1}).Get());
    deferred->ClearRenderTargetView(integers.Get(), Color{7, 258}.data());
    deferred->ClearDepthStencilView(depth.Get(), D3D11_CLEAR_DEPTH, 0.5F, 0);
    deferred->OMSetRenderTargets(2, targets.data(), depth.Get());
    deferred->RSSetViewports(1, &leftHalf);
    deferred->Draw(3, 0);
    const auto list = finish(deferred);
    for (int frame = 0; frame < 3; ++frame) {
        gpu.draw(gpu.context.Get(), kRed);
        gpu.context->ExecuteCommandList(list.Get(), FALSE);
        gpu.draw(gpu.context.Get(), kBlue);
        presentColor(chain.Get(), kGreen);
    }
}

TEST_CASE("The targets are written after each draw of one frame, a command list's too", "[inspect]") {
    const Output output;
    const Variables variables{{"WEFT_CAPTURE", output.path.string()}, {"WEFT_CAPTURE_DRAWS", "2"}};
    CHECK(runChild("draws in each of three frames", variables).status == 0);
    const std::string draw = "frame-000002-draw-0000";
    REQUIRE(output.names() == Names{draw + "1-color0.png", draw + "2-color0.png", draw + "2-color1.png",
                                    draw + "2-depth.png", draw + "3-color0.png", "frame-000002.png"});
    CHECK(output.pixel(draw + "1-color0.png") == packed(kRed));
    CHECK(output.pixel(draw + "2-color0.png") == 0xff00bc00); // A half, as sRGB.
    CHECK(output.image(draw + "2-color1.png").clamped({30, 5}) == kit::Pixel(7, 2, 0, 255));
    CHECK(output.image(draw + "2-depth.png").clamped({5, 5}).r == 32);
    CHECK(output.image(draw + "2-depth.png").clamped({30, 5}).r == 224);
    CHECK(output.pixel(draw + "3-color0.png") == packed(kBlue));
    CHECK(output.pixel("frame-000002.png") == packed(kGreen));
}

TEST_CASE("Shaders are dumped as the program gave them", "[inspect]") {
    const Output output;
    create_directories(output.path);
    CHECK(runChild("draws in each of three frames", {{"WEFT_DUMP", output.path.string()}}).status == 0);
    Names shaders = output.names();
    std::erase_if(shaders, [](const std::string& name) { return !name.ends_with(".dxbc"); });
    REQUIRE(shaders.size() == 2);
    CHECK(readFile(output.path / shaders[0]).starts_with("DXBC"));
}

TEST_CASE("The overlay covers the window's corner, and leaves the back buffer alone", "[inspect]") {
    const Environment environment(Variables{{"WEFT_OVERLAY", "1"}});
    const d3d9::Gpu gpu;
    gpu.clear(d3d9::kRed);
    succeed(gpu->Present(nullptr, nullptr, nullptr, nullptr));
    ComPtr<IDirect3DSurface9> front;
    succeed(gpu->CreateOffscreenPlainSurface(d3d9::Gpu::kSize, d3d9::Gpu::kSize, D3DFMT_A8R8G8B8, D3DPOOL_SYSTEMMEM,
                                             front.GetAddressOf(), nullptr));
    succeed(gpu->GetFrontBufferData(0, front.Get()));
    D3DLOCKED_RECT locked{};
    succeed(front->LockRect(&locked, nullptr, D3DLOCK_READONLY));
    CHECK(*static_cast<const D3DCOLOR*>(locked.pBits) == 0xff14181f);
    succeed(front->UnlockRect());
    CHECK(gpu.pixel(0, 0) == d3d9::kRed);
}

TEST_CASE("The header's statistics count the latest frame and all of them", "[inspect]") {
    const Environment environment(Variables{{"WEFT_THREADS", "3"}, {"WEFT_ISA", "sse4.1"}});
    const Gpu gpu;
    const Window window;
    const auto chain = makeChain(gpu.device.Get(), window.handle);
    for (const int draws : {3, 2}) {
        for (int i = 0; i < draws; ++i) gpu.draw(gpu.context.Get(), kRed);
        presentColor(chain.Get(), kRed);
    }
    gpu.draw(gpu.context.Get(), kRed);

    const WeftStatistics frame = statisticsOf(gpu.device.Get(), WEFT_LAST_FRAME);
    CHECK(frame.draws == 2);
    CHECK(frame.primitives == 2);
    CHECK(frame.pixelsShaded >= Gpu::kPixels);
    CHECK(frame.threads == 3);
    CHECK(frame.isa == std::string("sse4.1"));
    const WeftStatistics total = statisticsOf(gpu.device.Get(), WEFT_TOTAL);
    CHECK(total.frames == 2);
    CHECK(total.draws == 6);

    WeftStatistics unused{};
    for (IUnknown* other : std::array<IUnknown*, 4>{chain.Get(), gpu.context.Get(), gpu.target.Get(), gpu.view.Get()})
        CHECK(weftGetStatistics(other, WEFT_TOTAL, &unused) == E_NOINTERFACE);
    CHECK(weftGetStatistics(gpu.device.Get(), WEFT_TOTAL, nullptr) == E_INVALIDARG);
}

TEST_CASE("The header's statistics count Direct3D 9's draws", "[inspect]") {
    const d3d9::Gpu gpu;
    gpu.draw(d3d9::quad(d3d9::kRed));
    const WeftStatistics total = statisticsOf(gpu.operator->(), WEFT_TOTAL);
    CHECK(total.draws == 1);
    CHECK(total.primitives == 2);
}

} // namespace weft::test
