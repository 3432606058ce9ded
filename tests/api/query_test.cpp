#include "api/gpu.h"
#include "api/host.h"

namespace weft::test {
namespace {

/// Records on the immediate context, or in a list that it runs afterwards.
struct EitherContext : Gpu {
    template <class Record>
    void play(bool inList, const Record& record) {
        if (!inList) return record(context.Get());
        const auto recorder = deferred();
        record(recorder.Get());
        context->ExecuteCommandList(finish(recorder).Get(), FALSE);
    }

    /// Ends the predicate with or without a visible sample.
    void decide(ID3D11DeviceContext* recorder, ID3D11Predicate* predicate, bool visible) const {
        recorder->Begin(predicate);
        if (visible) draw(recorder, kBlue);
        recorder->End(predicate);
    }
};

} // namespace

TEST_CASE_METHOD(Gpu, "GetData checks its arguments, and polls without data", "[query]") {
    const auto occlusion = query(D3D11_QUERY_OCCLUSION);
    UINT64 samples = 7;
    CHECK(context->GetData(occlusion.Get(), &samples, sizeof(samples), 0) == DXGI_ERROR_INVALID_CALL);
    context->Begin(occlusion.Get());
    CHECK(context->GetData(occlusion.Get(), &samples, sizeof(samples), 0) == DXGI_ERROR_INVALID_CALL);
    context->End(occlusion.Get());

    HRESULT status = S_FALSE;
    while (status == S_FALSE) status = context->GetData(occlusion.Get(), nullptr, 0, 0);
    CHECK(status == S_OK);
    CHECK(context->GetData(occlusion.Get(), &samples, 4, 0) == E_INVALIDARG);
    CHECK(context->GetData(occlusion.Get(), nullptr, sizeof(samples), 0) == E_INVALIDARG);
    CHECK(deferred()->GetData(occlusion.Get(), &samples, sizeof(samples), 0) == DXGI_ERROR_INVALID_CALL);
    CHECK(samples == 7);
}

TEST_CASE("GetData does not wait, and a loop of it ends without a flush", "[query]") {
    const Environment environment(Variables{{"WEFT_THREADS", "2"}}); // With one, the program's thread does the work.
    const Gpu gpu;
    const auto& context = gpu.context;
    // The draw lasts until the program opens the gate. Its address varies, so that the load stays in the loop.
    const auto gated = gpu.pixelShader(R"(ps_4_0
        dcl_resource_buffer (uint,uint,uint,uint) t0  dcl_output o0.xyzw  dcl_temps 2
        mov r0, l(0, 0, 0, 0)
        loop  xor r0.x, r0.x, l(1)  ld r1, r0.xxxx, t0  breakc_nz r1.x  endloop
        utof o0, r0.xxxx  ret)");
    using Gate = std::array<uint32_t, 2>;
    const auto gate =
        gpu.buffer({sizeof(Gate), D3D11_USAGE_DYNAMIC, D3D11_BIND_SHADER_RESOURCE, D3D11_CPU_ACCESS_WRITE});
    const auto setGate = [&](D3D11_MAP mode, uint32_t open) {
        D3D11_MAPPED_SUBRESOURCE mapped{};
        succeed(context->Map(gate.Get(), 0, mode, 0, &mapped));
        *static_cast<Gate*>(mapped.pData) = {open, open};
        context->Unmap(gate.Get(), 0);
    };
    D3D11_SHADER_RESOURCE_VIEW_DESC desc{DXGI_FORMAT_R32_UINT, D3D11_SRV_DIMENSION_BUFFER};
    desc.Buffer.NumElements = 2;
    ComPtr<ID3D11ShaderResourceView> gateView;
    succeed(gpu.device->CreateShaderResourceView(gate.Get(), &desc, &gateView));
    const auto event = gpu.query(D3D11_QUERY_EVENT);

    setGate(D3D11_MAP_WRITE_DISCARD, 0);
    gpu.bind(context.Get(), nullptr);
    context->PSSetShader(gated.Get(), nullptr, 0);
    context->PSSetShaderResources(0, 1, gateView.GetAddressOf());
    context->Draw(3, 0);
    context->Flush(); // A poll would lend the program's thread to work that has not started.
    context->End(event.Get());
    BOOL done = FALSE;
    CHECK(context->GetData(event.Get(), &done, sizeof(done), D3D11_ASYNC_GETDATA_DONOTFLUSH) == S_FALSE);
    CHECK(!done);
    setGate(D3D11_MAP_WRITE_NO_OVERWRITE, 1);
    CHECK(gpu.data<BOOL>(event.Get(), D3D11_ASYNC_GETDATA_DONOTFLUSH) == TRUE);
}

TEST_CASE_METHOD(EitherContext, "Queries measure the work between their begin and end", "[query]") {
    const bool inList = GENERATE(false, true);
    const auto event = query(D3D11_QUERY_EVENT);
    const auto occlusion = query(D3D11_QUERY_OCCLUSION);
    const auto statistics = query(D3D11_QUERY_PIPELINE_STATISTICS);
    const auto disjoint = query(D3D11_QUERY_TIMESTAMP_DISJOINT);
    const auto start = query(D3D11_QUERY_TIMESTAMP);
    const auto stop = query(D3D11_QUERY_TIMESTAMP);
    play(inList, [&](ID3D11DeviceContext* recorder) {
        draw(recorder, kRed);
        for (const auto& each : {disjoint, occlusion, statistics}) recorder->Begin(each.Get());
        recorder->End(start.Get());
        const D3D11_VIEWPORT part{3, 5, 7, 11, 0, 1};
        recorder->RSSetViewports(1, &part);
        recorder->DrawInstanced(3, 2, 0, 0);
        for (const auto& each : {stop, statistics, occlusion, disjoint, event}) recorder->End(each.Get());
        draw(recorder, kGreen);
    });

    CHECK(data<BOOL>(event.Get()) == TRUE);
    CHECK(data<UINT64>(occlusion.Get()) == 2 * 7 * 11);
    const auto counts = data<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(statistics.Get());
    CHECK(counts.IAVertices == 6);
    CHECK(counts.IAPrimitives == 2);
    CHECK(counts.VSInvocations == 6);
    CHECK(counts.CInvocations == 2);
    CHECK(counts.PSInvocations != 0);
    CHECK(counts.CSInvocations == 0);
    const auto clock = data<D3D11_QUERY_DATA_TIMESTAMP_DISJOINT>(disjoint.Get());
    CHECK(!clock.Disjoint);
    CHECK(clock.Frequency > 10'000'000);
    CHECK(data<UINT64>(start.Get()) != 0);
    CHECK(data<UINT64>(start.Get()) <= data<UINT64>(stop.Get()));
}

TEST_CASE_METHOD(EitherContext, "A predicate skips draws, clears and copies", "[query]") {
    const bool inList = GENERATE(false, true);
    const bool visible = GENERATE(false, true);
    const bool value = GENERATE(false, true);
    const auto predicate = as<ID3D11Predicate>(query(D3D11_QUERY_OCCLUSION_PREDICATE));
    const auto statistics = query(D3D11_QUERY_PIPELINE_STATISTICS);
    const auto cleared = texture(textureDesc(D3D11_BIND_RENDER_TARGET));
    const auto copied = texture(textureDesc(0));
    play(inList, [&](ID3D11DeviceContext* recorder) {
        decide(recorder, predicate.Get(), visible);
        recorder->ClearRenderTargetView(view.Get(), kRed.data());
        recorder->SetPredication(predicate.Get(), value);
        recorder->CopyResource(copied.Get(), target.Get());
        recorder->ClearRenderTargetView(targetView(cleared.Get()).Get(), kBlue.data());
        recorder->Begin(statistics.Get());
        draw(recorder, kGreen);
        recorder->End(statistics.Get());
        recorder->SetPredication(nullptr, FALSE);
    });

    const bool skipped = visible == value;
    CHECK(data<BOOL>(predicate.Get()) == BOOL{visible});
    CHECK(uniform(copied.Get()) == (skipped ? 0 : packed(kRed)));
    CHECK(uniform(cleared.Get()) == (skipped ? 0 : packed(kBlue)));
    CHECK(shown() == packed(skipped ? kRed : kGreen));
    CHECK(data<D3D11_QUERY_DATA_PIPELINE_STATISTICS>(statistics.Get()).VSInvocations == (skipped ? 0 : 3));
}

TEST_CASE_METHOD(EitherContext, "A list's predicate is decided each time that it runs", "[query]") {
    const auto predicate = as<ID3D11Predicate>(query(D3D11_QUERY_OCCLUSION_PREDICATE));
    const auto recorder = deferred();
    recorder->ClearRenderTargetView(view.Get(), kRed.data());
    recorder->SetPredication(predicate.Get(), FALSE);
    draw(recorder.Get(), kGreen);
    const auto list = finish(recorder);
    for (const bool visible : {true, false, true}) {
        decide(context.Get(), predicate.Get(), visible);
        context->ExecuteCommandList(list.Get(), FALSE);
        CHECK(shown() == packed(visible ? kGreen : kRed));
    }
}

TEST_CASE_METHOD(Gpu, "Fences and flush events follow the work before them", "[query]") {
    ComPtr<ID3D11Fence> fence;
    succeed(device->CreateFence(1, D3D11_FENCE_FLAG{}, IID_PPV_ARGS(&fence)));
    const auto event = query(D3D11_QUERY_EVENT);
    HANDLE reached = CreateEventW(nullptr, FALSE, FALSE, nullptr);
    succeed(fence->SetEventOnCompletion(5, reached));
    CHECK(fence->GetCompletedValue() == 1);
    CHECK(WaitForSingleObject(reached, 0) == WAIT_TIMEOUT);

    for (const bool withFence : {true, false}) {
        draw(context.Get(), kGreen);
        context->End(event.Get());
        if (withFence)
            succeed(context->Signal(fence.Get(), 6));
        else
            context->Flush1(D3D11_CONTEXT_TYPE_ALL, reached);
        CHECK(WaitForSingleObject(reached, INFINITE) == WAIT_OBJECT_0);
        CHECK(context->GetData(event.Get(), nullptr, 0, 0) == S_OK);
    }
    CHECK(fence->GetCompletedValue() == 6);
    CHECK(as<ID3D11DeviceContext4>(deferred())->Signal(fence.Get(), 7) == DXGI_ERROR_INVALID_CALL);
    CloseHandle(reached);
}

} // namespace weft::test
