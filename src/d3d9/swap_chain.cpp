#include "d3d9/swap_chain.h"

namespace weft::d3d9 {
namespace {

constexpr UINT kMostBuffers = 3;
constexpr UINT kMostExtendedBuffers = 30;
constexpr DWORD kForceImmediate = 0x100; // D3DPRESENT_FORCEIMMEDIATE, which MinGW lacks.

uint32_t refreshesOf(UINT interval) {
    if (interval == D3DPRESENT_INTERVAL_IMMEDIATE) return 0;
    return interval == D3DPRESENT_INTERVAL_DEFAULT ? 1 : std::bit_width(interval);
}

} // namespace

HRESULT Display::status() const {
    if (fullscreen && !fullscreen->isActive()) return D3DERR_DEVICELOST;
    return resetFailed || (fullscreen && fullscreen->wasDisturbed()) ? D3DERR_DEVICENOTRESET : D3D_OK;
}

D3DDISPLAYMODE Display::mode() const {
    const DisplayMode current = monitor.currentMode();
    return {current.width, current.height, current.refreshRate, format};
}

void describeMode(const Monitor& monitor, D3DFORMAT format, D3DDISPLAYMODEEX* mode, D3DDISPLAYROTATION* rotation) {
    if (mode) {
        ensure(mode->Size == sizeof(*mode), "the structure's size is wrong");
        const DisplayMode current = monitor.currentMode();
        *mode = {sizeof(*mode),       current.width, current.height,
                 current.refreshRate, format,        D3DSCANLINEORDERING_PROGRESSIVE};
    }
    const MONITORINFOEXW info = monitor.info();
    DEVMODEW settings{.dmSize = sizeof(settings)};
    EnumDisplaySettingsW(std::data(info.szDevice), ENUM_CURRENT_SETTINGS, &settings);
    setIfWanted(rotation,
                static_cast<D3DDISPLAYROTATION>(DWORD{D3DDISPLAYROTATION_IDENTITY} + settings.dmDisplayOrientation));
}

SwapChain::SwapChain(Backend& backend, Display& display, Blitter& blitter, bool isImplicit)
    : Child(backend), display_(display), blitter_(blitter), implicit_(isImplicit) {}

SwapChain::~SwapChain() { disownBuffers(); }

IUnknown* SwapChain::findInterface(REFIID iid) {
    return isOneOf<IDirect3DSwapChain9Ex>(iid) && !backend().extended ? nullptr : Child::findInterface(iid);
}

void SwapChain::complete(D3DPRESENT_PARAMETERS& parameters) const {
    const bool extended = backend().extended;
    const UINT interval = parameters.PresentationInterval;
    ensure(parameters.SwapEffect >= D3DSWAPEFFECT_DISCARD &&
               parameters.SwapEffect <= (extended ? D3DSWAPEFFECT_FLIPEX : D3DSWAPEFFECT_COPY),
           "the swap effect is unknown");
    ensure(parameters.SwapEffect != D3DSWAPEFFECT_OVERLAY, "overlays are not supported");
    ensure(parameters.BackBufferCount <= (parameters.SwapEffect == D3DSWAPEFFECT_COPY ? 1
                                          : extended                                  ? kMostExtendedBuffers
                                                                                      : kMostBuffers),
           "there are too many back buffers");
    ensure(interval == D3DPRESENT_INTERVAL_IMMEDIATE ||
               (interval <= D3DPRESENT_INTERVAL_FOUR && std::popcount(interval) <= 1),
           "the presentation interval is unknown");
    HWND window = parameters.hDeviceWindow ? parameters.hDeviceWindow : display_.focusWindow;
    if (parameters.Windowed) {
        const Size client = clientSize(window);
        if (parameters.BackBufferWidth == 0) parameters.BackBufferWidth = std::max(client.width, 1U);
        if (parameters.BackBufferHeight == 0) parameters.BackBufferHeight = std::max(client.height, 1U);
    } else {
        const auto fits = [&](const DisplayMode& mode) {
            return mode.width == parameters.BackBufferWidth && mode.height == parameters.BackBufferHeight;
        };
        ensure(window, "fullscreen needs a window");
        ensure(std::ranges::any_of(display_.monitor.modes(), fits), "the display has no mode of this size");
    }
    if (parameters.BackBufferFormat == D3DFMT_UNKNOWN) parameters.BackBufferFormat = D3DFMT_X8R8G8B8;
    parameters.BackBufferCount = std::max(parameters.BackBufferCount, 1U);
    ensure(converts(parameters.BackBufferFormat, D3DFMT_X8R8G8B8), "the format cannot be shown");
}

std::vector<Ref<LoneSurface>> SwapChain::makeBuffers(D3DPRESENT_PARAMETERS& parameters) const {
    complete(parameters);
    const ImageDesc desc{.format = parameters.BackBufferFormat,
                         .width = parameters.BackBufferWidth,
                         .height = parameters.BackBufferHeight,
                         .usage = D3DUSAGE_RENDERTARGET,
                         .multisample = parameters.MultiSampleType,
                         .quality = parameters.MultiSampleQuality,
                         .lockable = (parameters.Flags & D3DPRESENTFLAG_LOCKABLE_BACKBUFFER) != 0};
    std::vector<Ref<LoneSurface>> buffers(parameters.BackBufferCount);
    for (Ref<LoneSurface>& buffer : buffers) buffer = makeRef<LoneSurface>(backend(), desc);
    return buffers;
}

void SwapChain::disownBuffers() {
    for (const Ref<LoneSurface>& buffer : buffers_) buffer->swapChain = nullptr;
}

void SwapChain::adopt(const D3DPRESENT_PARAMETERS& parameters, std::vector<Ref<LoneSurface>> buffers) {
    disownBuffers();
    buffers_ = std::move(buffers);
    for (const Ref<LoneSurface>& buffer : buffers_) buffer->swapChain = this;
    parameters_ = parameters;
    if (!parameters_.hDeviceWindow) parameters_.hDeviceWindow = display_.focusWindow;
    presenter_.waitUntilFewerThan(1);
    frames_ = {};
}

void SwapChain::queueFrame(const Rect& source, const RECT* targetArea, HWND window, uint32_t syncInterval) {
    const Size size{parameters_.BackBufferWidth, parameters_.BackBufferHeight};
    const Box shown = toBox(Rect{0, 0, source.right - source.left, source.bottom - source.top});
    Ref<raster::Resource>& frame = frames_[(presentCount_ + 1) % kFrames];
    if (!frame)
        frame = makeRef<raster::Resource>(raster::ResourceDesc{
            .format = format::Format::B8G8R8X8_UNORM, .width = size.width, .height = size.height, .mappable = true});
    blitter_.stretch({frame, 0, toRect(shown)}, Region::of(backBuffer(), source), false);
    if (const auto& inspector = backend().inspector) {
        inspector->present(*makeRef<raster::View>(*frame, raster::ViewDesc{.format = frame->desc().format}));
        inspector->decorate(*frame);
    }

    RECT area{};
    GetClientRect(window, &area);
    if (targetArea) area = *targetArea;
    const GdiImage image{backend().recorder.map(*frame, 0, command::MapMode::NoOverwrite, true).value().data, size};
    backend().recorder.endFrame();
    const command::Ticket ticket = backend().recorder.flush();
    const auto count = [this] {
        LARGE_INTEGER now{};
        QueryPerformanceCounter(&now);
        shownTime_ = now.QuadPart;
        ++shownCount_;
    };
    presenter_.submit({.waitUntilRendered = [this, ticket] { backend().queue.wait(ticket); },
                       .shown = count,
                       .window = window,
                       .image = image,
                       .source = {shown.right, shown.bottom},
                       .syncInterval = syncInterval,
                       .area = area});
    ++presentCount_;
}

HRESULT SwapChain::Present(const RECT* sourceArea, const RECT* targetArea, HWND window, const RGNDATA* /*dirty*/,
                           DWORD flags) {
    return backend().call([&]() -> HRESULT {
        backend().requireWorking();
        if (!backend().extended && FAILED(display_.status())) return D3DERR_DEVICELOST;
        if (display_.status() == D3DERR_DEVICELOST) {
            backend().recorder.flush();
            return S_PRESENT_OCCLUDED;
        }
        const size_t latency = std::min<size_t>(display_.frameLatency, kFrames);
        const uint32_t refreshes = flags & kForceImmediate ? 0 : refreshesOf(parameters_.PresentationInterval);
        // With no interval, only rendering holds frames up, and one that is turned down would be rendered for nothing.
        if ((flags & D3DPRESENT_DONOTWAIT) && refreshes != 0 && presenter_.framesInFlight() >= latency)
            return D3DERR_WASSTILLDRAWING;
        if (presenter_.framesInFlight() >= latency) backend().recorder.flush();
        presenter_.waitUntilFewerThan(latency);

        const Rect all = toRect(backBuffer().bounds());
        const Rect source = sourceArea ? intersection(toRect(*sourceArea), all) : all;
        if (source.empty()) return D3D_OK;
        queueFrame(source, parameters_.Windowed ? targetArea : nullptr,
                   window && parameters_.Windowed ? window : parameters_.hDeviceWindow, refreshes);
        for (size_t i = 1; i < buffers_.size(); ++i) buffers_[i - 1]->swapContents(*buffers_[i]);
        return D3D_OK;
    });
}

HRESULT SwapChain::GetFrontBufferData(IDirect3DSurface9* target) {
    return backend().call([&] {
        Surface& surface = surfaceOf(target, backend());
        Image& image = surface.image();
        ensure(image.pool() != D3DPOOL_DEFAULT &&
                   (image.desc().format == D3DFMT_A8R8G8B8 || image.desc().format == D3DFMT_X8R8G8B8),
               "the target must be A8R8G8B8, outside the default pool");
        const Ref<raster::Resource>& frame = frames_[presentCount_ % kFrames];
        if (!frame) return;
        backend().requireWorking();
        // For a window, the target stands for the whole monitor.
        POINT origin{};
        if (parameters_.Windowed && surface.bounds() != backBuffer().bounds()) {
            ClientToScreen(parameters_.hDeviceWindow, &origin);
            const RECT screen = display_.monitor.info().rcMonitor;
            origin = {origin.x - screen.left, origin.y - screen.top};
        }
        const Rect all = toRect(backBuffer().bounds());
        const Rect area =
            intersection({origin.x, origin.y, origin.x + all.right, origin.y + all.bottom}, toRect(surface.bounds()));
        const raster::Pixels from = backend().recorder.map(*frame, 0, command::MapMode::Read, true).value();
        const raster::Pixels to = image.lock(surface.index(), std::nullopt, 0);
        for (ptrdiff_t y = area.top; y < area.bottom; ++y) {
            const auto* source = reinterpret_cast<const D3DCOLOR*>(from.data + (y - origin.y) * from.rowPitch);
            auto* row = reinterpret_cast<D3DCOLOR*>(to.data + y * to.rowPitch);
            for (int32_t x = area.left; x < area.right; ++x) row[x] = source[x - origin.x] | 0xff000000;
        }
        image.unlock(surface.index());
    });
}

HRESULT SwapChain::GetBackBuffer(UINT index, D3DBACKBUFFER_TYPE /*type*/, IDirect3DSurface9** buffer) {
    return backend().call([&] {
        ensure(index < buffers_.size(), "there is no such back buffer");
        handOut(buffer, &buffers_[index]->surface);
    });
}

HRESULT SwapChain::GetRasterStatus(D3DRASTER_STATUS* status) {
    return guard([&] {
        // GDI has no beam to ask about, so a clock stands in, with a twentieth of each refresh as its blank.
        using namespace std::chrono;
        const D3DDISPLAYMODE mode = display_.mode();
        const nanoseconds period = nanoseconds(seconds(1)) / mode.RefreshRate;
        const auto line = static_cast<UINT>(steady_clock::now().time_since_epoch() % period *
                                            (mode.Height + mode.Height / 20) / period);
        given(status) = {line >= mode.Height, line < mode.Height ? line : 0};
    });
}

HRESULT SwapChain::GetDisplayMode(D3DDISPLAYMODE* mode) {
    return guard([&] { given(mode) = display_.mode(); });
}

HRESULT SwapChain::GetPresentParameters(D3DPRESENT_PARAMETERS* parameters) {
    return backend().call([&] { given(parameters) = parameters_; });
}

HRESULT SwapChain::GetLastPresentCount(UINT* count) {
    return backend().call([&] { given(count) = presentCount_; });
}

HRESULT SwapChain::GetPresentStats(D3DPRESENTSTATS* statistics) {
    return guard([&] {
        const UINT count = shownCount_;
        given(statistics) = {count, count, count};
        statistics->SyncQPCTime.QuadPart = shownTime_;
    });
}

HRESULT SwapChain::GetDisplayModeEx(D3DDISPLAYMODEEX* mode, D3DDISPLAYROTATION* rotation) {
    return guard([&] { describeMode(display_.monitor, display_.format, mode, rotation); });
}

} // namespace weft::d3d9
