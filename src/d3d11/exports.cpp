#include "d3d11/child.h"
#include "d3d11/features.h"
#include "dxgi/foreign_factory.h"

namespace weft::d3d11 {
namespace {

/// Windows' own list, which leaves out 11_1.
constexpr D3D_FEATURE_LEVEL kDefaultLevel = D3D_FEATURE_LEVEL_11_0;

/// Every type of driver is Weft.
ComPtr<IDXGIAdapter> chooseAdapter(IDXGIAdapter* adapter, D3D_DRIVER_TYPE driver, HMODULE software) {
    require(isBetween(driver, D3D_DRIVER_TYPE_UNKNOWN, D3D_DRIVER_TYPE_WARP), "the driver type is unknown");
    require((driver == D3D_DRIVER_TYPE_UNKNOWN) == (adapter != nullptr), "give either an adapter or a driver type");
    require((driver == D3D_DRIVER_TYPE_SOFTWARE) == (software != nullptr),
            "a software driver and a module go together");
    return dxgi::prepareForDevice(adapter);
}

HRESULT createSwapChain(IDXGIAdapter& adapter, Device& device, DXGI_SWAP_CHAIN_DESC desc, IDXGISwapChain** swapChain) {
    ComPtr<IDXGIFactory> factory;
    const HRESULT result = adapter.GetParent(IID_PPV_ARGS(factory.GetAddressOf()));
    return FAILED(result) ? result : factory->CreateSwapChain(&device, &desc, swapChain);
}

} // namespace
} // namespace weft::d3d11

extern "C" {

HRESULT WINAPI D3D11CreateDeviceAndSwapChain(IDXGIAdapter* adapter, D3D_DRIVER_TYPE driver, HMODULE software,
                                             UINT flags, const D3D_FEATURE_LEVEL* levels, UINT levelCount,
                                             UINT /*sdkVersion*/, const DXGI_SWAP_CHAIN_DESC* swapDesc,
                                             IDXGISwapChain** swapChain, ID3D11Device** device,
                                             D3D_FEATURE_LEVEL* chosenLevel, ID3D11DeviceContext** context) {
    using namespace weft;
    using namespace weft::d3d11;
    setIfWanted(swapChain, nullptr);
    setIfWanted(device, nullptr);
    setIfWanted(chosenLevel, D3D_FEATURE_LEVEL{});
    setIfWanted(context, nullptr);
    const auto create = [&]() -> HRESULT {
        const ComPtr<IDXGIAdapter> chosen = chooseAdapter(adapter, driver, software);
        const D3D_FEATURE_LEVEL level = levels && levelCount != 0 ? chooseLevel({levels, levelCount}) : kDefaultLevel;

        const Ref<Device> made = makeDevice(*chosen.Get(), level, flags);
        const HRESULT result = swapChain ? createSwapChain(*chosen.Get(), *made, required(swapDesc), swapChain) : S_OK;
        if (FAILED(result)) return result;
        handOut(device, made.get());
        made->GetImmediateContext(context);
        setIfWanted(chosenLevel, level);
        return swapChain || device || context ? result : S_FALSE;
    };
    return guard(create, "D3D11CreateDevice");
}

HRESULT WINAPI D3D11CreateDevice(IDXGIAdapter* adapter, D3D_DRIVER_TYPE driver, HMODULE software, UINT flags,
                                 const D3D_FEATURE_LEVEL* levels, UINT levelCount, UINT sdkVersion,
                                 ID3D11Device** device, D3D_FEATURE_LEVEL* chosenLevel, ID3D11DeviceContext** context) {
    return D3D11CreateDeviceAndSwapChain(adapter, driver, software, flags, levels, levelCount, sdkVersion, nullptr,
                                         nullptr, device, chosenLevel, context);
}
}
