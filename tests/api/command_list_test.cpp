#include "api/gpu.h"
#include "api/host.h"

#include <algorithm>
#include <thread>

namespace weft::test {
namespace {

/// Devices that are made while this lives may use 16 MiB. The next device lifts the limit.
struct MemoryLimit {
    Environment environment{Variables{{"WEFT_MEMORY_MB", "16"}}};
};

/// Its one update takes more than that limit leaves.
struct LargeUpdate {
    static constexpr UINT kBytes = 10 << 20;
    explicit LargeUpdate(const Gpu& gpu)
        : buffer(gpu.buffer({kBytes, D3D11_USAGE_DEFAULT, D3D11_BIND_VERTEX_BUFFER})) {}
    void record(ID3D11DeviceContext* context) const {
        context->UpdateSubresource(buffer.Get(), 0, nullptr, data.data(), 0, 0);
    }

    ComPtr<ID3D11Buffer> buffer;
    std::vector<std::byte> data{kBytes};
};

template <class T>
T* mapAs(ID3D11DeviceContext* context, ID3D11Resource* resource, D3D11_MAP mode) {
    D3D11_MAPPED_SUBRESOURCE mapped{};
    return context->Map(resource, 0, mode, 0, &mapped) == S_OK ? static_cast<T*>(mapped.pData) : nullptr;
}

void rewrite(ID3D11DeviceContext* context, ID3D11Buffer* buffer, const Color& color) {
    *mapAs<Color>(context, buffer, D3D11_MAP_WRITE_DISCARD) = color;
    context->Unmap(buffer, 0);
}

} // namespace

TEST_CASE_METHOD(Gpu, "FinishCommandList's flag decides the next list's state, not the returned one's", "[deferred]") {
    const BOOL keep = GENERATE(TRUE, FALSE);
    const auto recorder = deferred();
    const auto green = constants(kGreen);
    bind(recorder.Get(), green.Get());
    recorder->Draw(3, 0);
    const auto first = finish(recorder, keep);
    CHECK(boundColor(recorder.Get()) == (keep ? green.Get() : nullptr));
    recorder->Draw(3, 0);
    const auto second = finish(recorder);

    context->ExecuteCommandList(first.Get(), FALSE);
    CHECK(shown() == packed(kGreen));
    context->ClearRenderTargetView(view.Get(), kRed.data());
    context->ExecuteCommandList(second.Get(), FALSE);
    CHECK(shown() == packed(keep ? kGreen : kRed));
}

TEST_CASE_METHOD(Gpu, "FinishCommandList without a place for the list drops the commands", "[deferred]") {
    const auto recorder = deferred();
    draw(recorder.Get(), kGreen);
    CHECK(recorder->FinishCommandList(FALSE, nullptr) == S_OK);
    context->ExecuteCommandList(finish(recorder).Get(), FALSE);
    CHECK(shown() == 0);
}

TEST_CASE_METHOD(Gpu, "The immediate context makes no list", "[deferred]") {
    ComPtr<ID3D11CommandList> list;
    CHECK(context->FinishCommandList(FALSE, &list) == DXGI_ERROR_INVALID_CALL);
    CHECK(!list);
}

TEST_CASE("A list that ran out of memory fails, and its context goes on", "[deferred]") {
    const MemoryLimit limit;
    const Gpu gpu;
    const LargeUpdate update(gpu);
    const auto recorder = gpu.deferred();
    gpu.draw(recorder.Get(), kRed);
    update.record(recorder.Get());
    ComPtr<ID3D11CommandList> list;
    CHECK(recorder->FinishCommandList(TRUE, &list) == E_OUTOFMEMORY);
    CHECK(!list);
    CHECK(boundColor(recorder.Get()) == nullptr);
    CHECK(gpu.device->GetDeviceRemovedReason() == S_OK);

    gpu.draw(recorder.Get(), kGreen);
    gpu.context->ExecuteCommandList(finish(recorder).Get(), FALSE);
    CHECK(gpu.shown() == packed(kGreen));
}

TEST_CASE("A device that loses work is removed, and says so everywhere", "[deferred]") {
    const MemoryLimit limit;
    const Gpu gpu;
    const LargeUpdate update(gpu);
    const auto recorder = gpu.deferred();
    const auto event = gpu.query(D3D11_QUERY_EVENT);
    HANDLE removal = CreateEventW(nullptr, TRUE, FALSE, nullptr);
    DWORD cookie = 0;
    succeed(gpu.device->RegisterDeviceRemovedEvent(removal, &cookie));
    gpu.context->End(event.Get());

    gpu.draw(gpu.context.Get(), kRed); // With nothing to wait for, the update would need no copy.
    update.record(gpu.context.Get());
    CHECK(WaitForSingleObject(removal, 0) == WAIT_OBJECT_0);
    CHECK(gpu.device->GetDeviceRemovedReason() == E_OUTOFMEMORY);
    CHECK(recorder->FinishCommandList(FALSE, nullptr) == DXGI_ERROR_DEVICE_REMOVED);
    CHECK(gpu.context->GetData(event.Get(), nullptr, 0, 0) == DXGI_ERROR_DEVICE_REMOVED);
    CHECK(gpu.device->CreateDeferredContext(0, nullptr) == DXGI_ERROR_DEVICE_REMOVED);
    CloseHandle(removal);
}

TEST_CASE_METHOD(Gpu, "FinishCommandList ends the open queries", "[deferred]") {
    const auto recorder = deferred();
    const auto occlusion = query(D3D11_QUERY_OCCLUSION);
    recorder->Begin(occlusion.Get());
    draw(recorder.Get(), kGreen);
    context->ExecuteCommandList(finish(recorder).Get(), FALSE);
    draw(context.Get(), kRed);
    CHECK(data<UINT64>(occlusion.Get()) == kPixels);
}

TEST_CASE_METHOD(Gpu, "A list is immutable, keeps its objects, and runs many times", "[deferred]") {
    ComPtr<ID3D11CommandList> list;
    {
        const auto recorder = deferred();
        const auto color = constants(kRed);
        Color source = kGreen;
        recorder->UpdateSubresource(color.Get(), 0, nullptr, &source, 0, 0);
        source = kBlue;
        bind(recorder.Get(), color.Get());
        recorder->Draw(3, 0);
        // Spoils the buffer for the next run, unless the list's copy of the data is apart from it.
        const D3D11_BOX part{0, 0, 0, 12, 1, 1};
        recorder->UpdateSubresource(color.Get(), 0, &part, &source, 0, 0);
        list = finish(recorder, TRUE);
        draw(recorder.Get(), kBlue);
    }
    for (int run = 0; run < 3; ++run) {
        context->ClearRenderTargetView(view.Get(), kRed.data());
        context->ExecuteCommandList(list.Get(), FALSE);
        if (run == 2) list.Reset();
        CHECK(shown() == packed(kGreen));
    }
}

TEST_CASE_METHOD(Gpu, "A list inherits no state, and the caller's is restored or cleared", "[deferred]") {
    const BOOL restore = GENERATE(TRUE, FALSE);
    const auto recorder = deferred();
    recorder->Draw(3, 0);
    recorder->PSSetConstantBuffers(0, 1, constants(kRed).GetAddressOf());
    const auto green = constants(kGreen);
    bind(context.Get(), green.Get());

    context->ExecuteCommandList(finish(recorder).Get(), restore);
    CHECK(shown() == 0);
    CHECK(boundColor(context.Get()) == (restore ? green.Get() : nullptr));
    context->Draw(3, 0);
    CHECK(shown() == (restore ? packed(kGreen) : 0));
}

TEST_CASE_METHOD(Gpu, "A list runs inside another deferred context", "[deferred]") {
    const auto inner = deferred();
    const auto outer = deferred();
    const auto occlusion = query(D3D11_QUERY_OCCLUSION);
    const auto between = texture(textureDesc(0));
    inner->Begin(occlusion.Get());
    draw(inner.Get(), kRed);
    inner->End(occlusion.Get());

    bind(outer.Get(), constants(kGreen).Get());
    outer->ExecuteCommandList(finish(inner).Get(), TRUE);
    outer->CopyResource(between.Get(), target.Get());
    outer->Draw(3, 0);
    context->ExecuteCommandList(finish(outer).Get(), FALSE);
    CHECK(uniform(between.Get()) == packed(kRed));
    CHECK(shown() == packed(kGreen));
    CHECK(data<UINT64>(occlusion.Get()) == kPixels);
}

TEST_CASE_METHOD(Gpu, "A deferred context maps a buffer to discard, and then not to overwrite", "[deferred]") {
    const auto recorder = deferred();
    const std::vector<uint32_t> before{1, 2};
    const auto words =
        buffer({8, D3D11_USAGE_DYNAMIC, D3D11_BIND_VERTEX_BUFFER, D3D11_CPU_ACCESS_WRITE}, before.data());
    D3D11_MAPPED_SUBRESOURCE mapped{};
    CHECK(recorder->Map(words.Get(), 0, D3D11_MAP_WRITE_NO_OVERWRITE, 0, &mapped) ==
          D3D11_ERROR_DEFERRED_CONTEXT_MAP_WITHOUT_INITIAL_DISCARD);
    CHECK(recorder->Map(words.Get(), 0, D3D11_MAP_WRITE, 0, &mapped) == E_INVALIDARG);

    mapAs<uint32_t>(recorder.Get(), words.Get(), D3D11_MAP_WRITE_DISCARD)[0] = 3;
    recorder->Unmap(words.Get(), 0);
    mapAs<uint32_t>(recorder.Get(), words.Get(), D3D11_MAP_WRITE_NO_OVERWRITE)[1] = 4;
    recorder->Unmap(words.Get(), 0);
    const auto list = finish(recorder);
    CHECK(read(words.Get()) == before);

    for (int run = 0; run < 2; ++run) {
        context->ExecuteCommandList(list.Get(), FALSE);
        CHECK(read(words.Get()) == std::vector<uint32_t>{3, 4});
        mapAs<uint32_t>(context.Get(), words.Get(), D3D11_MAP_WRITE_NO_OVERWRITE)[1] = 5;
        context->Unmap(words.Get(), 0);
        CHECK(read(words.Get()) == std::vector<uint32_t>{3, 5});
    }
}

TEST_CASE_METHOD(Gpu, "A deferred context maps a texture to discard", "[deferred]") {
    D3D11_TEXTURE2D_DESC desc = textureDesc(D3D11_BIND_SHADER_RESOURCE);
    desc.Usage = D3D11_USAGE_DYNAMIC;
    desc.CPUAccessFlags = D3D11_CPU_ACCESS_WRITE;
    const auto dynamic = texture(desc);
    const auto recorder = deferred();
    D3D11_MAPPED_SUBRESOURCE mapped{};
    succeed(recorder->Map(dynamic.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped));
    std::fill_n(static_cast<uint32_t*>(mapped.pData), mapped.RowPitch / 4 * kSize, packed(kBlue));
    recorder->Unmap(dynamic.Get(), 0);
    const auto list = finish(recorder);
    CHECK(uniform(dynamic.Get()) == 0);
    context->ExecuteCommandList(list.Get(), FALSE);
    CHECK(uniform(dynamic.Get()) == packed(kBlue));
}

TEST_CASE_METHOD(Gpu, "Contexts record and create in parallel, while the device's lock is held", "[deferred]") {
    D3D11_FEATURE_DATA_THREADING threading{};
    succeed(device->CheckFeatureSupport(D3D11_FEATURE_THREADING, &threading, sizeof(threading)));
    CHECK(threading.DriverCommandLists);
    CHECK(threading.DriverConcurrentCreates);

    constexpr size_t kThreads = 4;
    const auto shade = [](size_t index) { return Color{static_cast<float>(index + 1) / 255, 0, 0, 1}; };
    const auto common = constants(kGreen, D3D11_USAGE_DYNAMIC);
    const auto lock = as<ID3D11Multithread>(context);
    std::array<ComPtr<ID3D11CommandList>, kThreads> lists;
    lock->SetMultithreadProtected(TRUE);
    lock->Enter();
    std::vector<std::thread> threads;
    for (size_t index = 0; index < kThreads; ++index) {
        threads.emplace_back([&, index] {
            ComPtr<ID3D11DeviceContext> recorder;
            device->CreateDeferredContext(0, &recorder);
            bind(recorder.Get(), common.Get());
            for (int i = 200; i >= 0; --i) {
                rewrite(recorder.Get(), common.Get(), i == 0 ? shade(index) : kBlue);
                recorder->Draw(3, 0);
            }
            recorder->FinishCommandList(FALSE, &lists[index]);
        });
    }
    for (std::thread& thread : threads) thread.join();
    lock->Leave();

    for (size_t index = 0; index < kThreads; ++index) {
        context->ExecuteCommandList(lists[index].Get(), FALSE);
        CHECK(shown() == packed(shade(index)));
    }
}

TEST_CASE("Every version of CreateDeferredContext checks its flags and the device", "[deferred]") {
    const auto results = [](const Gpu& gpu, UINT flags) {
        ComPtr<ID3D11DeviceContext> zero;
        ComPtr<ID3D11DeviceContext1> one;
        ComPtr<ID3D11DeviceContext2> two;
        ComPtr<ID3D11DeviceContext3> three;
        return std::vector{
            gpu.device->CreateDeferredContext(flags, &zero), gpu.device->CreateDeferredContext1(flags, &one),
            gpu.device->CreateDeferredContext2(flags, &two), gpu.device->CreateDeferredContext3(flags, &three)};
    };
    const Gpu plain;
    const Gpu singleThreaded(D3D_FEATURE_LEVEL_11_0, D3D11_CREATE_DEVICE_SINGLETHREADED);
    CHECK(results(plain, 0) == std::vector<HRESULT>(4, S_OK));
    CHECK(results(plain, 1) == std::vector<HRESULT>(4, E_INVALIDARG));
    CHECK(results(singleThreaded, 0) == std::vector<HRESULT>(4, DXGI_ERROR_INVALID_CALL));
}

} // namespace weft::test
