// ctest also runs the cases tagged [any-dxgi] on Wine's dxgi.dll, and those tagged [no-display] without a display.

#include "api/d3d9_gpu.h"
#include "api/host.h"
#include "api/window.h"

#include <dxgi1_4.h>

#include <bit>
#include <thread>

namespace weft::test {
namespace {

ComPtr<IDXGIFactory2> newFactory() {
    ComPtr<IDXGIFactory2> factory;
    succeed(CreateDXGIFactory1(IID_PPV_ARGS(&factory)));
    return factory;
}

ComPtr<ID3D11Device> newDevice(IDXGIAdapter* adapter = nullptr) {
    ComPtr<ID3D11Device> device;
    succeed(D3D11CreateDevice(adapter, adapter ? D3D_DRIVER_TYPE_UNKNOWN : D3D_DRIVER_TYPE_HARDWARE, nullptr, 0,
                              nullptr, 0, D3D11_SDK_VERSION, &device, nullptr, nullptr));
    return device;
}

/// Releasing a swap chain waits for its frames.
template <class Chain>
COLORREF showAndRelease(ComPtr<Chain>& chain, const Window& window, const Color& color) {
    presentColor(chain.Get(), color);
    CHECK(chain.Reset() == 0);
    return window.color();
}

/// Stands for a dxgi.dll that knows nothing of Weft, as Windows' own: its factory refuses every device. The one object
/// is also its adapter, whose table starts the same.
struct Stranger {
    static constexpr HRESULT kRefusal = 0x887a7777;

    static HRESULT WINAPI give(Stranger* self, REFIID /*iid*/, void** out) { return *out = self, S_OK; }
    static ULONG WINAPI count(Stranger* /*self*/) { return 1; }
    static HRESULT WINAPI associate(Stranger*, HWND, UINT) { return S_OK; }
    static HRESULT WINAPI refuse(Stranger*, void*, void*, void*) { return kRefusal; }
    static HRESULT WINAPI refuseForWindow(Stranger*, void*, void*, void*, void*, void*, void*) { return kRefusal; }

    static void** table() {
        static std::array<void*, 16> methods = [] {
            std::array<void*, 16> made{};
            made[0] = made[6] = std::bit_cast<void*>(&give);
            made[1] = made[2] = std::bit_cast<void*>(&count);
            made[8] = std::bit_cast<void*>(&associate);
            made[10] = std::bit_cast<void*>(&refuse);
            made[15] = std::bit_cast<void*>(&refuseForWindow);
            return made;
        }();
        return methods.data();
    }

    void** methods = table();
};

} // namespace

TEST_CASE("A factory presents for a device, whichever was made first", "[any-dxgi]") {
    const Window window;
    const ComPtr<IDXGIFactory2> earlier = newFactory();
    const ComPtr<ID3D11Device> device = newDevice();
    for (const ComPtr<IDXGIFactory2>& factory : {earlier, newFactory(), factoryOf(device.Get())}) {
        ComPtr<IDXGISwapChain1> chain = makeChain(device.Get(), window.handle, factory.Get());
        ComPtr<IDXGIFactory2> parent;
        succeed(chain->GetParent(IID_PPV_ARGS(&parent)));
        CHECK(parent.Get() == factory.Get());
        CHECK(showAndRelease(chain, window, kGreen) == RGB(0, 255, 0));

        DXGI_SWAP_CHAIN_DESC desc{
            {.Format = DXGI_FORMAT_B8G8R8A8_UNORM}, {1, 0}, DXGI_USAGE_RENDER_TARGET_OUTPUT, 1, window.handle, TRUE};
        ComPtr<IDXGISwapChain> older;
        succeed(factory->CreateSwapChain(device.Get(), &desc, &older));
        CHECK(showAndRelease(older, window, kRed) == RGB(255, 0, 0));
    }
}

TEST_CASE("A device keeps the adapter that it was given, and presents through its factory", "[any-dxgi]") {
    const Window window;
    const ComPtr<IDXGIFactory2> factory = newFactory();
    ComPtr<IDXGIAdapter> adapter;
    succeed(factory->EnumAdapters(0, &adapter));
    const ComPtr<ID3D11Device> device = newDevice(adapter.Get());
    CHECK(factoryOf(device.Get()).Get() == factory.Get());

    ComPtr<IDXGISwapChain1> chain = makeChain(device.Get(), window.handle);
    succeed(factory->MakeWindowAssociation(window.handle, DXGI_MWA_NO_ALT_ENTER));
    CHECK(window.pressAltEnter() == Window::kSize);
    ComPtr<IDXGIOutput> output;
    succeed(adapter->EnumOutputs(0, &output));
    succeed(chain->SetFullscreenState(TRUE, output.Get()));
    succeed(chain->SetFullscreenState(FALSE, nullptr));
    succeed(chain->ResizeBuffers(0, 20, 20, DXGI_FORMAT_UNKNOWN, 0));
    CHECK(showAndRelease(chain, window, kBlue) == RGB(0, 0, 255));
}

TEST_CASE("A foreign factory makes Weft's swap chains for Weft's devices, and for no others", "[drop-in]") {
    const Window window;
    Stranger stranger;
    auto* factory = reinterpret_cast<IDXGIFactory2*>(&stranger);
    const ComPtr<ID3D11Device> device = newDevice(reinterpret_cast<IDXGIAdapter*>(&stranger));
    ComPtr<IDXGISwapChain1> chain = makeChain(device.Get(), window.handle, factory);
    CHECK(showAndRelease(chain, window, kGreen) == RGB(0, 255, 0));

    const ComPtr<IDXGIFactory2> noDevice = newFactory();
    const DXGI_SWAP_CHAIN_DESC1 desc = chainDesc();
    CHECK(factory->CreateSwapChainForHwnd(noDevice.Get(), window.handle, &desc, nullptr, nullptr, &chain) ==
          Stranger::kRefusal);
    CHECK(factory->CreateSwapChain(noDevice.Get(), nullptr, nullptr) == Stranger::kRefusal);
}

TEST_CASE("Each type of driver and each usual flag gives a device", "[any-dxgi]") {
    const auto driver = GENERATE(D3D_DRIVER_TYPE_HARDWARE, D3D_DRIVER_TYPE_WARP, D3D_DRIVER_TYPE_REFERENCE);
    constexpr UINT kFlags = D3D11_CREATE_DEVICE_DEBUG | D3D11_CREATE_DEVICE_BGRA_SUPPORT;
    const Window window;
    const DXGI_SWAP_CHAIN_DESC desc{
        {.Format = DXGI_FORMAT_B8G8R8A8_UNORM}, {1, 0}, DXGI_USAGE_RENDER_TARGET_OUTPUT, 1, window.handle, TRUE};
    ComPtr<IDXGISwapChain> chain;
    ComPtr<ID3D11Device> device;
    succeed(D3D11CreateDeviceAndSwapChain(nullptr, driver, nullptr, kFlags, nullptr, 0, D3D11_SDK_VERSION, &desc,
                                          &chain, &device, nullptr, nullptr));
    CHECK(device->GetCreationFlags() == kFlags);
    CHECK(showAndRelease(chain, window, kGreen) == RGB(0, 255, 0));
}

TEST_CASE("The DLLs export what Windows' do, at its ordinals", "[drop-in]") {
    struct Exports {
        const char* dll;
        WORD first;
        WORD last;
        const char* known;
        WORD ordinal;
    };
    for (const Exports& exports :
         {Exports{"d3d11.dll", 1, 51, "D3D11CreateDevice", 22},
          Exports{"d3d11.dll", 1, 51, "D3DPerformance_BeginEvent", 48},
          Exports{"dxgi.dll", 1, 20, "CreateDXGIFactory1", 11}, Exports{"d3d9.dll", 16, 38, "Direct3DCreate9", 37}}) {
        HMODULE module = LoadLibraryA(exports.dll);
        for (WORD ordinal = exports.first; ordinal <= exports.last; ++ordinal) {
            CAPTURE(exports.dll, ordinal);
            CHECK(GetProcAddress(module, MAKEINTRESOURCEA(ordinal)) != nullptr);
        }
        CHECK(GetProcAddress(module, exports.known) == GetProcAddress(module, MAKEINTRESOURCEA(exports.ordinal)));
    }
    const auto driverCall = GetProcAddress(GetModuleHandleA("d3d11.dll"), "D3DKMTLock");
    CHECK(std::bit_cast<HRESULT(WINAPI*)(void*)>(driverCall)(nullptr) == E_NOTIMPL);
}

TEST_CASE("The DLLs can be loaded and freed again and again, used or not", "[drop-in]") {
    // The program's own imports hold the originals.
    const auto copyOf = [](const char* dll) {
        std::filesystem::path copy = programPath().replace_filename(std::string("copy-of-") + dll);
        REQUIRE(CopyFileW(programPath().replace_filename(dll).c_str(), copy.c_str(), FALSE));
        return copy;
    };
    const std::array copies{copyOf("d3d11.dll"), copyOf("dxgi.dll"), copyOf("d3d9.dll")};
    const Window window;
    for (int round = 0; round < 8; ++round) {
        std::array<HMODULE, 3> modules{};
        for (size_t i = 0; i < modules.size(); ++i) REQUIRE((modules[i] = LoadLibraryW(copies[i].c_str())));
        ComPtr<ID3D11Device> device;
        ComPtr<IDXGIFactory2> factory;
        ComPtr<IDirect3D9> direct3d;
        const bool uses = round >= 4;
        if (uses) {
            const auto find = [&]<class Function>(size_t module, const char* name, Function* /*like*/) {
                return std::bit_cast<Function*>(GetProcAddress(modules[module], name));
            };
            succeed(find(0, "D3D11CreateDevice", D3D11CreateDevice)(nullptr, D3D_DRIVER_TYPE_HARDWARE, nullptr, 0,
                                                                    nullptr, 0, D3D11_SDK_VERSION, &device, nullptr,
                                                                    nullptr));
            succeed(find(1, "CreateDXGIFactory1", CreateDXGIFactory1)(IID_PPV_ARGS(&factory)));
            *direct3d.GetAddressOf() = find(2, "Direct3DCreate9", Direct3DCreate9)(D3D_SDK_VERSION);
        }
        for (HMODULE module : modules) CHECK(FreeLibrary(module));
        // A DLL that has made objects stays, since they may outlive FreeLibrary.
        for (const auto& copy : copies) CHECK((GetModuleHandleW(copy.c_str()) != nullptr) == uses);
        if (!uses) continue;
        ComPtr<IDXGISwapChain1> chain = makeChain(device.Get(), window.handle, factory.Get());
        CHECK(showAndRelease(chain, window, round % 2 ? kRed : kBlue) == (round % 2 ? RGB(255, 0, 0) : RGB(0, 0, 255)));
        CHECK(direct3d->GetAdapterCount() != 0);
    }
}

TEST_CASE("makes a variable on two threads", "[.child]") {
    const auto make =
        std::bit_cast<void (*)()>(GetProcAddress(LoadLibraryA("weft_thread_probe.dll"), "makeThreadVariable"));
    REQUIRE(make);
    std::thread(make).join();
    std::fputs("joined;", stdout);
    make();
    std::fputs("exiting;", stdout);
    std::fflush(stdout);
    ExitProcess(0);
}

// By then the other threads have been killed, perhaps with the lock that oneTBB's destructor takes.
TEST_CASE("A DLL's thread variables are destroyed when their thread ends, and not when the process does", "[drop-in]") {
    const ChildResult child = runChild("makes a variable on two threads");
    CHECK(child.status == 0);
    CHECK_THAT(child.output, Catch::EndsWith("destroyed;joined;exiting;"));
}

TEST_CASE("Both APIs present whether or not a window can be made", "[no-display]") {
    const Window window;
    const Gpu gpu;
    const ComPtr<IDXGISwapChain1> chain = makeChain(gpu.device.Get(), window.handle);
    for (int frame = 0; frame < 5; ++frame) presentColor(chain.Get(), kGreen);
    succeed(chain->Present(1, 0));
    ComPtr<ID3D11Texture2D> buffer;
    succeed(chain->GetBuffer(0, IID_PPV_ARGS(&buffer)));
    CHECK(gpu.uniform(buffer.Get()) == packed(kGreen));

    const d3d9::Gpu nine;
    nine.draw(d3d9::quad(d3d9::kBlue));
    for (int frame = 0; frame < 5; ++frame) succeed(nine->Present(nullptr, nullptr, nullptr, nullptr));
    CHECK(nine.pixel() == d3d9::kBlue);
}

} // namespace weft::test
