#include "d3d11/swap_buffers.h"

#include "d3d11/bindings.h"
#include "d3d11/context.h"
#include "d3d11/resource.h"
#include "dxgi/foreign_factory.h"
#include "dxgi/swap_device.h"
#include "platform/windows/presenter.h"

#include <algorithm>

namespace weft::d3d11 {
namespace {

using format::Format;

Ref<raster::View> makeTexture(Format format, Format viewFormat, Size size, bool mappable) {
    const auto texture = makeRef<raster::Resource>(
        raster::ResourceDesc{.format = format, .width = size.width, .height = size.height, .mappable = mappable});
    return makeRef<raster::View>(*texture, raster::ViewDesc{.format = viewFormat});
}

/// Buffers hold what the display shows, so sRGB is not decoded on the way there.
Format withoutSrgb(DXGI_FORMAT format) {
    if (format == DXGI_FORMAT_R8G8B8A8_UNORM_SRGB) return Format::R8G8B8A8_UNORM;
    if (format == DXGI_FORMAT_B8G8R8A8_UNORM_SRGB) return Format::B8G8R8A8_UNORM;
    return toFormat(format);
}

/// A frame as GDI takes it. It is in use while a frame in flight also holds it.
struct Image : RefCounted {
    Ref<raster::View> view;
    GdiImage pixels;
};

class SwapBuffers final : public ComObject<RefCounted, dxgi::ISwapBuffers> {
public:
    SwapBuffers(Device& device, HWND window, const DXGI_SWAP_CHAIN_DESC1& desc)
        : ComObject(device.asOwner()), device_(&device), window_(window) {
        allocate(desc);
    }

    HRESULT STDMETHODCALLTYPE GetDevice(REFIID iid, void** device) override {
        return device_->QueryInterface(iid, device);
    }

    HRESULT STDMETHODCALLTYPE GetBuffer(UINT index, REFIID iid, void** buffer) override {
        return createAs(iid, buffer, DXGI_ERROR_INVALID_CALL, [&] {
            require(index < (isSequential() ? desc_.BufferCount : 1), "the swap chain does not show this buffer",
                    DXGI_ERROR_INVALID_CALL);
            while (index != 0 && buffers_.size() < desc_.BufferCount) buffers_.push_back(makeBuffer(desc_, true));
            return buffers_[index];
        });
    }

    HRESULT STDMETHODCALLTYPE Resize(const DXGI_SWAP_CHAIN_DESC1& desc) override {
        const auto resize = [&] {
            for (const Ref<Resource>& buffer : buffers_)
                if (buffer->isOrHasViewHeldByProgram())
                    refuse("the buffers and their views must be released first", {named(buffer.get())},
                           DXGI_ERROR_INVALID_CALL);
            const Ref<Resource> old = buffers_[0];
            allocate(desc);
            unbindAsOutput(context().recorder(), *old);
            return S_OK;
        };
        return context().run(resize, {}, "ResizeBuffers");
    }

    HRESULT STDMETHODCALLTYPE Present(const dxgi::PresentRequest& request) override {
        return guard([&]() -> HRESULT {
            device_->requireNotRemoved();
            if (request.flags & DXGI_PRESENT_TEST) return S_OK;
            const UINT latency = request.frameLatency != 0 ? request.frameLatency : device_->frameLatency.load();
            if (presenter_.framesInFlight() >= latency) {
                // Without a sync interval only rendering holds frames up. SDL drops a frame that is turned down, so it
                // would then have most of its frames rendered for nothing, and might never show its last.
                if ((request.flags & DXGI_PRESENT_DO_NOT_WAIT) && request.syncInterval != 0)
                    return DXGI_ERROR_WAS_STILL_DRAWING;
                context().Flush();
                presenter_.waitUntilFewerThan(latency);
            }
            return context().run(
                [&] {
                    submit(request);
                    return S_OK;
                },
                {}, "Present");
        });
    }

    void STDMETHODCALLTYPE GetStatistics(DXGI_FRAME_STATISTICS& statistics) override {
        const std::lock_guard lock(statisticsMutex_);
        statistics = statistics_;
    }

private:
    Context& context() { return device_->immediate(); }
    [[nodiscard]] Size size() const { return {desc_.Width, desc_.Height}; }
    [[nodiscard]] bool isSequential() const {
        return desc_.SwapEffect == DXGI_SWAP_EFFECT_SEQUENTIAL || desc_.SwapEffect == DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL;
    }

    Ref<Resource> makeBuffer(const DXGI_SWAP_CHAIN_DESC1& desc, bool readOnly) {
        ResourceInfo info{.width = desc.Width,
                          .height = desc.Height,
                          .format = desc.Format,
                          .samples = desc.SampleDesc,
                          .bind = toBindFlags(desc.BufferUsage),
                          .swapUsage = DXGI_USAGE_BACK_BUFFER};
        if (desc.Flags & DXGI_SWAP_CHAIN_FLAG_GDI_COMPATIBLE) info.misc = D3D11_RESOURCE_MISC_GDI_COMPATIBLE;
        if (desc.SwapEffect == DXGI_SWAP_EFFECT_DISCARD) info.swapUsage |= DXGI_USAGE_DISCARD_ON_PRESENT;
        if (readOnly) info.swapUsage |= DXGI_USAGE_READ_ONLY;
        return makeResource(*device_, info, nullptr);
    }

    void allocate(const DXGI_SWAP_CHAIN_DESC1& desc) {
        require(formatSupport(desc.Format, device_->level()) & D3D11_FORMAT_SUPPORT_DISPLAY,
                "the format cannot be displayed at this feature level");
        const Ref<Resource> buffer = makeBuffer(desc, false);
        const Format shown = withoutSrgb(desc.Format);
        Ref<raster::View> source = desc.SampleDesc.Count == 1
                                       ? makeRef<raster::View>(*buffer, raster::ViewDesc{.format = shown})
                                       : makeTexture(toFormat(desc.Format), shown, {desc.Width, desc.Height}, false);
        buffers_ = {buffer};
        source_ = std::move(source);
        images_.clear();
        spare_ = {};
        desc_ = desc;
    }

    Ref<Image> freeImage(Size wanted) {
        std::erase_if(images_, [&](const Ref<Image>& image) { return image->pixels.size != wanted; });
        const auto free = std::ranges::find_if(images_, [](const Ref<Image>& image) { return image->hasOneOwner(); });
        if (free != images_.end()) return *free;
        const bool linear = desc_.Format == DXGI_FORMAT_R16G16B16A16_FLOAT;
        Ref<Image> image = makeRef<Image>();
        image->view = makeTexture(Format::B8G8R8A8_TYPELESS,
                                  linear ? Format::B8G8R8A8_UNORM_SRGB : Format::B8G8R8A8_UNORM, wanted, true);
        image->pixels = {image->view->resource().recorded().storage.data, wanted};
        return images_.emplace_back(std::move(image));
    }

    /// Records the conversion of the buffer for the window, and says in `frame` how to draw the result.
    Ref<Image> convert(Recorder& recorder, Presenter::Frame& frame) {
        // GDI stretches without filtering, so it is left only the rare case of a part of the buffer.
        const bool whole = frame.source == size();
        if (whole) frame.source = frame.target;
        Ref<Image> image = freeImage(whole ? frame.target : size());
        recorder.blit(*image->view, *source_);
        frame.image = image->pixels;
        return image;
    }

    /// Moves each buffer's contents to the one before it, and the first's to the last. The later buffers exist only
    /// once the program has asked for one. Until then the first keeps the latest frame, which spares the copies.
    void rotate(Recorder& recorder) {
        if (buffers_.size() == 1) return;
        if (!spare_) spare_ = makeRef<raster::Resource>(buffers_[0]->desc());
        const auto copy = [&](raster::Resource& target, raster::Resource& source) {
            recorder.copy(target, 0, {}, source, 0, source.layout().bounds(0));
        };
        copy(*spare_, *buffers_[0]);
        for (size_t i = 1; i < buffers_.size(); ++i) copy(*buffers_[i - 1], *buffers_[i]);
        copy(*buffers_.back(), *spare_);
    }

    void submit(const dxgi::PresentRequest& request) {
        Recorder& recorder = context().recorder();
        const Size client = IsIconic(window_) ? Size{} : clientSize(window_);
        Presenter::Frame frame{.window = window_,
                               .source = request.source,
                               .target =
                                   desc_.Scaling == DXGI_SCALING_NONE && !client.empty() ? request.source : client,
                               .background = request.background,
                               .syncInterval = request.syncInterval};
        Ref<Image> image;
        {
            const Unpredicated unpredicated(recorder);
            if (desc_.SampleDesc.Count > 1)
                recorder.resolve(source_->resource(), 0, *buffers_[0], 0, toFormat(desc_.Format));
            if (!frame.target.empty()) image = convert(recorder, frame);
            if (inspect::Inspector* inspector = device_->inspector()) {
                inspector->present(*source_);
                if (image) inspector->decorate(image->view->resource());
            }
            if (!(request.flags & DXGI_PRESENT_DO_NOT_SEQUENCE)) rotate(recorder);
        }
        if (desc_.SwapEffect >= DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL) unbindAsOutput(recorder, *buffers_[0]);
        recorder.endFrame();
        frame.waitUntilRendered = [this, ticket = device_->flush()] { device_->queue().wait(ticket); };
        frame.shown = [this, image, semaphore = request.shownSemaphore] {
            countFrame();
            if (semaphore) ReleaseSemaphore(semaphore, 1, nullptr);
        };
        presenter_.submit(std::move(frame));
    }

    /// GDI does not count refreshes, so each frame stands for one.
    void countFrame() {
        const std::lock_guard lock(statisticsMutex_);
        statistics_.PresentRefreshCount = statistics_.SyncRefreshCount = ++statistics_.PresentCount;
        QueryPerformanceCounter(&statistics_.SyncQPCTime);
    }

    Device* device_;
    HWND window_;
    DXGI_SWAP_CHAIN_DESC1 desc_{};
    std::vector<Ref<Resource>> buffers_;
    Ref<raster::View> source_; ///< Of the first buffer, or of what it is resolved into.
    Ref<raster::Resource> spare_;
    std::vector<Ref<Image>> images_;
    std::mutex statisticsMutex_;
    DXGI_FRAME_STATISTICS statistics_{};
    Presenter presenter_; ///< Last, since its thread uses the rest.
};

class SwapDevice final : public ExtensionFor<dxgi::ISwapDevice> {
public:
    explicit SwapDevice(Device& device) : ExtensionFor(&device), device_(device) {}

    HRESULT STDMETHODCALLTYPE CreateSwapBuffers(HWND window, const DXGI_SWAP_CHAIN_DESC1& desc,
                                                dxgi::ISwapBuffers** buffers) override {
        return guard([&] { handOut(buffers, makeRef<SwapBuffers>(device_, window, desc).get()); }, "CreateSwapChain");
    }

private:
    Device& device_;
};

class WineSwapDevice final : public ExtensionFor<dxgi::IWineSwapChainFactory> {
public:
    using ExtensionFor::ExtensionFor;

    HRESULT STDMETHODCALLTYPE CreateSwapChain(IDXGIFactory* factory, HWND window, const DXGI_SWAP_CHAIN_DESC1* desc,
                                              const DXGI_SWAP_CHAIN_FULLSCREEN_DESC* fullscreen,
                                              IDXGIOutput* restrictTo, IDXGISwapChain1** swapChain) override {
        return dxgi::createForeignSwapChain(factory, this, window, desc, fullscreen, restrictTo, swapChain);
    }
};

} // namespace

void addSwapInterface(Device& device) {
    device.extensions().add<SwapDevice>(device);
    device.extensions().add<WineSwapDevice>(&device);
}

} // namespace weft::d3d11
