#include "dxgi/foreign_factory.h"

#include "dxgi/factory.h"
#include "dxgi/swap_chain.h"
#include "dxgi/swap_device.h"
#include "platform/log.h"

#include <algorithm>
#include <bit>
#include <set>

namespace weft::dxgi {
namespace {

/// A process has one or two: the system's, and perhaps that of an overlay's wrapper.
constexpr size_t kMostTables = 8;

/// Places in the table of methods.
enum Slot : size_t { kMakeWindowAssociation = 8, kCreateSwapChain = 10, kCreateSwapChainForHwnd = 15 };

struct Patches {
    std::mutex mutex;
    std::vector<void**> tables;
    std::set<HMODULE> modules;
    WindowAssociations associations; ///< Of all foreign factories together.
};

/// Never destroyed, since the patches stay.
Patches& patches() {
    static Patches& instance = *new Patches;
    return instance;
}

bool isWeftDevice(IUnknown* device) { return query<ISwapDevice>(device).Get() != nullptr; }

template <class Method>
void replaceMethod(void** slot, Method replacement, Method& original) {
    if (original) return;
    DWORD protection = 0;
    // The table may share its page with code that another thread is running.
    MEMORY_BASIC_INFORMATION page{};
    VirtualQuery(slot, &page, sizeof(page));
    const bool executable = page.Protect >= PAGE_EXECUTE && page.Protect <= PAGE_EXECUTE_WRITECOPY;
    if (!VirtualProtect(slot, sizeof(*slot), executable ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE, &protection))
        return logOnce("the system's DXGI factory cannot be patched; put Weft's dxgi.dll beside the program");
    original = std::bit_cast<Method>(*slot);
    InterlockedExchangePointer(slot, std::bit_cast<void*>(replacement));
    VirtualProtect(slot, sizeof(*slot), protection, &protection);
}

/// Each table has replacements of its own, which find their originals even if an overlay copies the table.
template <size_t kTable>
class Replacements {
public:
    static void install(void** table, bool hasFactory2) {
        replaceMethod(table + kMakeWindowAssociation, associate, originalAssociate);
        replaceMethod(table + kCreateSwapChain, create, originalCreate);
        if (hasFactory2) replaceMethod(table + kCreateSwapChainForHwnd, createForWindow, originalCreateForWindow);
    }

private:
    static HRESULT STDMETHODCALLTYPE associate(IDXGIFactory* factory, HWND window, UINT flags) {
        const HRESULT result = originalAssociate(factory, window, flags);
        if (SUCCEEDED(result)) guard([&] { patches().associations.set(window, flags); }, "MakeWindowAssociation");
        return result;
    }

    static HRESULT STDMETHODCALLTYPE create(IDXGIFactory* factory, IUnknown* device, DXGI_SWAP_CHAIN_DESC* desc,
                                            IDXGISwapChain** swapChain) {
        if (!isWeftDevice(device)) return originalCreate(factory, device, desc, swapChain);
        return createSwapChain(factory, patches().associations, device, desc, swapChain);
    }

    static HRESULT STDMETHODCALLTYPE createForWindow(IDXGIFactory2* factory, IUnknown* device, HWND window,
                                                     const DXGI_SWAP_CHAIN_DESC1* desc,
                                                     const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen,
                                                     IDXGIOutput* restrictTo, IDXGISwapChain1** swapChain) {
        if (!isWeftDevice(device))
            return originalCreateForWindow(factory, device, window, desc, fullscreen, restrictTo, swapChain);
        return createSwapChain(factory, patches().associations, device, window, desc, fullscreen, restrictTo,
                               swapChain);
    }

    static inline decltype(&associate) originalAssociate = nullptr;
    static inline decltype(&create) originalCreate = nullptr;
    static inline decltype(&createForWindow) originalCreateForWindow = nullptr;
};

constexpr auto kInstallers = []<size_t... kTables>(std::index_sequence<kTables...>) {
    return std::array{&Replacements<kTables>::install...};
}(std::make_index_sequence<kMostTables>());

bool isWeftModule(HMODULE module) { return module && GetProcAddress(module, "WeftGetVersion"); }

bool isWineModule(HMODULE module) {
    constexpr std::string_view kMark = "Wine builtin DLL";
    return std::string_view(reinterpret_cast<const char*>(module) + sizeof(IMAGE_DOS_HEADER), kMark.size()) == kMark;
}

void patchTable(IUnknown* factory, bool hasFactory2) {
    if (!factory) return;
    void** table = *reinterpret_cast<void***>(factory);
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       static_cast<const wchar_t*>(table[0]), &module);
    if (isWeftModule(module)) return;
    pinModuleAt(table);
    const std::lock_guard lock(patches().mutex);
    std::vector<void**>& tables = patches().tables;
    const auto index = static_cast<size_t>(std::ranges::find(tables, table) - tables.begin());
    if (index == kMostTables) return logOnce("there are too many kinds of DXGI factory to patch them all");
    if (index == tables.size()) tables.push_back(table);
    kInstallers[index](table, hasFactory2);
}

void patchFactory(IDXGIFactory* factory) {
    patchTable(factory, false);
    patchTable(query<IDXGIFactory2>(factory).Get(), true);
}

/// Null if it fails.
ComPtr<IDXGIFactory> factoryOf(HMODULE module) {
    const auto create = std::bit_cast<decltype(&CreateDXGIFactory1)>(GetProcAddress(module, "CreateDXGIFactory1"));
    ComPtr<IDXGIFactory1> factory;
    if (create) create(IID_PPV_ARGS(factory.GetAddressOf()));
    return query<IDXGIFactory>(factory.Get());
}

/// The one that the program gets by that name, and the system's, which it may ask for by its full path at any time.
/// They stay loaded, as if d3d11.dll imported them.
std::array<HMODULE, 2> loadDxgiModules() {
    HMODULE byName = LoadLibraryW(L"dxgi.dll");
    std::array<wchar_t, MAX_PATH> folder{};
    GetSystemDirectoryW(folder.data(), MAX_PATH);
    const std::wstring path = std::wstring(folder.data()) + L"\\dxgi.dll";
    const bool underWine = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version");
    HMODULE system = nullptr;
    if (underWine)
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN, path.c_str(), &system);
    else
        system = LoadLibraryW(path.c_str());
    return {byName, system};
}

bool isNew(HMODULE module) {
    const std::lock_guard lock(patches().mutex);
    return !patches().modules.contains(module);
}

} // namespace

ComPtr<IDXGIAdapter> prepareForDevice(IDXGIAdapter* adapter) {
    pinModule();
    ComPtr<IDXGIFactory> own;
    for (HMODULE module : loadDxgiModules()) {
        pinModuleAt(module);
        if (isWeftModule(module)) {
            // Its swap chains and outputs then know of those that the program gets from dxgi.dll itself.
            if (!adapter && !own) own = factoryOf(module);
        } else if (module && !isWineModule(module) && isNew(module)) {
            patchFactory(factoryOf(module).Get());
            const std::lock_guard lock(patches().mutex);
            patches().modules.insert(module);
        }
    }
    ComPtr<IDXGIAdapter> chosen = adapter;
    if (adapter) {
        ComPtr<IDXGIFactory> parent;
        adapter->GetParent(IID_PPV_ARGS(parent.GetAddressOf()));
        patchFactory(parent.Get());
        return chosen;
    }
    if (!own) own = makeFactory().Get();
    const HRESULT result = own->EnumAdapters(0, chosen.GetAddressOf());
    require(SUCCEEDED(result), "DXGI gave no adapter", result);
    return chosen;
}

HRESULT createForeignSwapChain(IDXGIFactory* factory, IUnknown* device, HWND window, const DXGI_SWAP_CHAIN_DESC1* desc,
                               const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen, IDXGIOutput* restrictTo,
                               IDXGISwapChain1** swapChain) {
    return guard([&] {
        patchFactory(factory); // To hear of the window's association, which programs make next.
        return createSwapChain(factory, patches().associations, device, window, desc, fullscreen, restrictTo,
                               swapChain);
    });
}

} // namespace weft::dxgi
