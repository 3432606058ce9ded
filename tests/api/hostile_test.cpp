#include "api/hostile.h"

#include "api/gpu.h"
#include "support/assembler.h"

#include <cstring>

namespace weft::test {
namespace {

constexpr std::string_view kFetches = R"(vs_4_0
    dcl_input v0.xyzw  dcl_input v1.xyzw  dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw
    mov o0, v0  mov o1, v1  ret)";

/// Each reads t0 as another kind of resource, whatever is bound there.
std::vector<std::string> pixelShaders() {
    const std::string start = "ps_5_0 dcl_input_ps linear v1.xyzw dcl_output o0.xyzw dcl_sampler s0, mode_default ";
    const auto reads = [&](const std::string& kind, const std::string& code) {
        return start + "dcl_resource_" + kind + " (float,float,float,float) t0 dcl_temps 1 " + code + " ret";
    };
    std::vector<std::string> all;
    for (const char* kind :
         {"texture1d", "texture2d", "texture2darray", "texture3d", "texturecube", "texturecubearray"})
        all.push_back(reads(kind, "sample o0, v1, t0, s0"));
    for (const char* kind : {"buffer", "texture2d", "texture3d"})
        all.push_back(reads(kind, "ftoi r0, v1 ld o0, r0, t0"));
    all.push_back(reads("texture2dms(4)", "ftoi r0, v1 ldms o0, r0, t0, r0.w"));
    return all;
}

constexpr std::string_view kWrites = R"(cs_5_0
    dcl_constantbuffer cb0[4], dynamicIndexed  dcl_resource_raw t0  dcl_uav_raw u0
    dcl_uav_typed_texture2d (float,float,float,float) u1  dcl_input vThreadID.xyz  dcl_temps 2  dcl_thread_group 4, 2, 1
    mov r0.x, vThreadID.x  mov r0, cb0[r0.x + 0]
    ld_raw r1, r0.x, t0  store_raw u0.xyzw, r0.y, r1  store_uav_typed u1.xyzw, r0, r1
    store_raw u0.xyzw, vThreadID.x, r1  store_uav_typed u1.xyzw, vThreadID.xyzz, r1  ret)";

class Abuse : public Hostile {
public:
    Abuse(const Gpu& gpu, uint32_t seed)
        : Hostile(seed), device_(gpu.device.Get()), contexts_{gpu.context, gpu.deferred()} {
        for (const std::string& listing : pixelShaders()) pixelShaders_.push_back(gpu.pixelShader(listing));
        succeed(device_->CreateVertexShader(fetches_.data(), fetches_.size(), nullptr, &vertexShader_));
        const std::vector<std::byte> writes = assemble(kWrites);
        succeed(device_->CreateComputeShader(writes.data(), writes.size(), nullptr, &computeShader_));
        // Counts stay small, since a huge draw is valid and merely slow.
        std::array<UINT, 40> words{};
        for (size_t i = 0; i < words.size(); ++i) words[i] = i % 8 < 2 ? below(12) : about(12);
        arguments_ =
            gpu.buffer({sizeof(words), D3D11_USAGE_DEFAULT, 0, 0, D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS}, &words);
        targets_ = {gpu.view, other_.view};
        resources_.emplace_back(other_.target);
    }

    void run(int count) {
        const auto call = [&](void (Abuse::*method)()) { return [this, method] { (this->*method)(); }; };
        Hostile::run(count, {call(&Abuse::makeBuffer), call(&Abuse::makeTexture), call(&Abuse::makeTexture),
                             call(&Abuse::makeView), call(&Abuse::makeView), call(&Abuse::makeView),
                             call(&Abuse::makeState), call(&Abuse::copy), call(&Abuse::copy), call(&Abuse::update),
                             call(&Abuse::clear), call(&Abuse::bind), call(&Abuse::bind), call(&Abuse::draw),
                             call(&Abuse::useQuery), call(&Abuse::finish)});
        for (const auto& context : contexts_) context->ClearState();
    }

private:
    ID3D11DeviceContext4* context() { return static_cast<ID3D11DeviceContext4*>(contexts_[oneIn(4)].Get()); }

    DXGI_FORMAT format() {
        if (oneIn(3)) return about<DXGI_FORMAT>(120);
        return pick({DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_TYPELESS, DXGI_FORMAT_R32G32B32A32_FLOAT,
                     DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_R32_FLOAT, DXGI_FORMAT_D24_UNORM_S8_UINT,
                     DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_R32G32_UINT, DXGI_FORMAT_NV12, DXGI_FORMAT_YUY2});
    }

    template <class Desc>
    void chooseUse(Desc& desc, UINT bind) {
        desc.Usage = static_cast<D3D11_USAGE>(oneIn(2) ? 0 : about(4));
        desc.BindFlags = desc.Usage == D3D11_USAGE_STAGING ? 0 : mostly(bind, 256);
        desc.CPUAccessFlags = mostly(desc.Usage == D3D11_USAGE_STAGING ? 3 : desc.Usage == D3D11_USAGE_DYNAMIC, 4)
                              << 16;
    }

    void makeBuffer() {
        D3D11_BUFFER_DESC desc{.ByteWidth = mostly(16 * below(kBytes / 16), kBytes),
                               .MiscFlags = pick<UINT>({0, 0, 0x20, 0x40, edge() & ~0x10U}),
                               .StructureByteStride = mostly(16, 64)};
        chooseUse(desc, pick<UINT>({1 | 2, 4, 8, 1 | 2 | 8 | 0x10 | 0x80, 8 | 0x20, 8 | 0x80}));
        const bool small = desc.ByteWidth <= kBytes;
        const D3D11_SUBRESOURCE_DATA data{orNull(noise())};
        ComPtr<ID3D11Buffer> made;
        note(device_->CreateBuffer(orNull(&desc), small ? &data : nullptr, orNull(made.GetAddressOf())));
        if (!small) return;
        keep(buffers_, made);
        keep<ComPtr<ID3D11Resource>>(resources_, made, 1);
    }

    void makeTexture() {
        const UINT width = side();
        D3D11_TEXTURE2D_DESC flat{width,        oneIn(2) ? width : side(),
                                  mostly(1, 4), mostly(oneIn(4) ? 6 : 1, 13),
                                  format(),     {mostly(1, 9), oneIn(16) ? edge() : 0}};
        flat.MiscFlags = oneIn(4) ? pick<UINT>({1, 2, 4, 0x80, 0x200, edge()}) : 0;
        chooseUse(flat, pick<UINT>({0, 8, 8 | 0x20, 8 | 0x20, 8 | 0x80, 0x40, 8 | 0x40}));
        const D3D11_TEXTURE1D_DESC line{flat.Width, flat.MipLevels, flat.ArraySize,      flat.Format,
                                        flat.Usage, flat.BindFlags, flat.CPUAccessFlags, flat.MiscFlags};
        const D3D11_TEXTURE3D_DESC volume{flat.Width, flat.Height,    flat.ArraySize,      flat.MipLevels, flat.Format,
                                          flat.Usage, flat.BindFlags, flat.CPUAccessFlags, flat.MiscFlags};
        const bool small = flat.Width <= kSide && flat.Height <= kSide && flat.ArraySize <= 12;
        const std::vector<D3D11_SUBRESOURCE_DATA> parts(12 * 7,
                                                        {orNull(noise()), below(kRowPitch), below(kSlicePitch)});
        const D3D11_SUBRESOURCE_DATA* data = small && oneIn(2) ? parts.data() : nullptr;
        ComPtr<ID3D11Resource> made;
        ID3D11Resource** out = made.GetAddressOf();
        switch (below(5)) {
        case 0: note(device_->CreateTexture1D(&line, data, reinterpret_cast<ID3D11Texture1D**>(out))); break;
        case 1: note(device_->CreateTexture3D(&volume, data, reinterpret_cast<ID3D11Texture3D**>(out))); break;
        default: note(device_->CreateTexture2D(orNull(&flat), data, reinterpret_cast<ID3D11Texture2D**>(out)));
        }
        if (small) keep(resources_, made, 1);
    }

    /// All descriptions of views are a format, a dimension, and up to four numbers.
    template <class Desc, class View>
    void makeViewOfKind(HRESULT (STDMETHODCALLTYPE ID3D11Device::*create)(ID3D11Resource*, const Desc*, View**),
                        std::vector<ComPtr<View>>& views) {
        for (int attempt = 0; attempt < 4; ++attempt) {
            const std::array<UINT, 6> words{
                oneIn(2) ? 0U : format(), about(12), mostly(0, 4), mostly(1, 64), about(2), about(3)};
            ComPtr<View> made;
            note((device_->*create)(pick(resources_), oneIn(3) ? nullptr : reinterpret_cast<const Desc*>(&words),
                                    &made));
            keep(views, made, 1);
        }
    }

    void makeView() {
        makeViewOfKind(&ID3D11Device::CreateShaderResourceView, inputs_);
        makeViewOfKind(&ID3D11Device::CreateRenderTargetView, targets_);
        makeViewOfKind(&ID3D11Device::CreateDepthStencilView, depths_);
        makeViewOfKind(&ID3D11Device::CreateUnorderedAccessView, uavs_);
    }

    void makeState() {
        const auto address = [&] { return static_cast<D3D11_TEXTURE_ADDRESS_MODE>(1 + about(5)); };
        const D3D11_SAMPLER_DESC sampling{static_cast<D3D11_FILTER>(pick<UINT>({0, 0x15, 0x55, 0x95, edge()})),
                                          address(),
                                          address(),
                                          address(),
                                          real(),
                                          about(17),
                                          D3D11_COMPARISON_LESS,
                                          {real(), real(), real(), real()},
                                          real(),
                                          real()};
        ComPtr<ID3D11SamplerState> sampler;
        note(device_->CreateSamplerState(orNull(&sampling), &sampler));
        context()->PSSetSamplers(mostly(0, 17), 1, sampler.GetAddressOf());

        const D3D11_RASTERIZER_DESC rasterizing{static_cast<D3D11_FILL_MODE>(mostly(3, 4)),
                                                static_cast<D3D11_CULL_MODE>(mostly(1, 4)),
                                                FALSE,
                                                about<INT>(2),
                                                real(),
                                                real(),
                                                oneIn(2),
                                                oneIn(4),
                                                oneIn(2),
                                                oneIn(2)};
        ComPtr<ID3D11RasterizerState> rasterizer;
        note(device_->CreateRasterizerState(orNull(&rasterizing), &rasterizer));
        context()->RSSetState(rasterizer.Get());

        const auto element = [&](UINT index) {
            return D3D11_INPUT_ELEMENT_DESC{
                orNull("REG"),     index,         oneIn(4) ? format() : DXGI_FORMAT_R32G32B32A32_FLOAT,
                mostly(index, 33), mostly(0, 64), static_cast<D3D11_INPUT_CLASSIFICATION>(mostly(0, 2)),
                about(3)};
        };
        const std::array elements{element(0), element(1)};
        std::vector<std::byte> code = fetches_;
        if (oneIn(8)) code[below(code.size())] = static_cast<std::byte>(below(256));
        if (oneIn(8)) code.resize(below(code.size()));
        ComPtr<ID3D11InputLayout> layout;
        note(device_->CreateInputLayout(orNull(elements.data()), 2, code.data(), code.size(), &layout));
        note(device_->CreateVertexShader(orNull(code.data()), code.size(), nullptr, nullptr));
        if (layouts_.size() < 4) keep(layouts_, layout); // Each is a kernel to compile.
    }

    D3D11_BOX box() {
        const auto start = [&] { return mostly(4 * below(2), 9); };
        return {start(), mostly(0, 9), mostly(0, 2), mostly(8, 17), mostly(oneIn(2) ? 1 : 4, 17), mostly(1, 3)};
    }

    void copy() {
        const D3D11_BOX part = box();
        ID3D11Resource* source = pick(resources_);
        context()->CopySubresourceRegion(oneIn(4) ? source : pick(resources_), mostly(0, 8), mostly(0, 17),
                                         mostly(0, 17), mostly(0, 2), source, mostly(0, 8), oneIn(3) ? nullptr : &part);
        context()->CopyResource(pick(resources_), pick(resources_));
        context()->ResolveSubresource(pick(resources_), mostly(0, 4), pick(resources_), mostly(0, 4), format());
        context()->CopyStructureCount(pick(buffers_), about(64), pick(uavs_));
        context()->GenerateMips(pick(inputs_));
        context()->SetResourceMinLOD(pick(resources_), real());
    }

    void update() {
        const D3D11_BOX part = box();
        context()->UpdateSubresource(pick(resources_), mostly(0, 8), oneIn(3) ? nullptr : &part, orNull(noise()),
                                     below(kRowPitch), below(kSlicePitch));
        ID3D11DeviceContext* user = context();
        ID3D11Resource* resource = pick(resources_);
        const UINT index = mostly(0, 8);
        D3D11_MAPPED_SUBRESOURCE mapped{};
        note(user->Map(resource, index, about<D3D11_MAP>(6), about(2) & ~D3D11_MAP_FLAG_DO_NOT_WAIT, orNull(&mapped)));
        if (mapped.pData) std::memcpy(mapped.pData, noise(), mapped.DepthPitch);
        user->Unmap(resource, index);
    }

    D3D11_RECT rect() { return {about<LONG>(16), about<LONG>(16), about<LONG>(80), about<LONG>(80)}; }

    void clear() {
        const Color color{real(), real(), real(), real()};
        const std::array rects{rect(), rect()};
        context()->ClearRenderTargetView(pick(targets_), orNull(color.data()));
        context()->ClearDepthStencilView(pick(depths_), about(4), real(), 7);
        context()->ClearUnorderedAccessViewFloat(pick(uavs_), orNull(color.data()));
        context()->ClearUnorderedAccessViewUint(pick(uavs_), orNull(static_cast<const UINT*>(noise())));
        context()->ClearView(pick<ID3D11View*>({pick(targets_), pick(depths_), pick(uavs_), pick(inputs_)}),
                             orNull(color.data()), orNull(rects.data()), below(3));
    }

    /// An array as long as any count that is accepted.
    template <class T>
    std::array<T*, 128> some(const std::vector<ComPtr<T>>& objects) {
        return {pick(objects), pick(objects)};
    }

    void bind() {
        ID3D11DeviceContext4* user = context();
        const std::array<UINT, 128> strides{mostly(16, 64), about(64)};
        const std::array<UINT, 128> offsets{about(2) * 16, about(256)};
        const std::array<UINT, 128> sizes{about(3) * 16, 16};
        user->IASetVertexBuffers(mostly(0, 33), mostly(2, 3), orNull(some(buffers_).data()), orNull(strides.data()),
                                 orNull(offsets.data()));
        user->IASetIndexBuffer(pick(buffers_), pick({DXGI_FORMAT_R16_UINT, DXGI_FORMAT_R32_UINT, format()}), about(64));
        user->CSSetConstantBuffers1(mostly(0, 15), mostly(1, 3), some(buffers_).data(), orNull(offsets.data()),
                                    orNull(sizes.data()));
        user->PSSetShaderResources(mostly(0, 129), mostly(1, 3), orNull(some(inputs_).data()));
        user->CSSetShaderResources(mostly(0, 129), mostly(1, 3), some(inputs_).data());
        user->CSSetUnorderedAccessViews(mostly(0, 65), mostly(2, 3), orNull(some(uavs_).data()),
                                        orNull(offsets.data()));
        if (oneIn(8)) user->SOSetTargets(about(3), some(buffers_).data(), orNull(offsets.data()));
        user->OMSetRenderTargetsAndUnorderedAccessViews(mostly(1, 3), orNull(some(targets_).data()),
                                                        oneIn(2) ? pick(depths_) : nullptr, mostly(1, 9), mostly(0, 2),
                                                        some(uavs_).data(), nullptr);
        const std::array<D3D11_VIEWPORT, 16> viewports{{{real(), real(), oneIn(4) ? real() : 60, oneIn(4) ? real() : 50,
                                                         oneIn(4) ? real() : 0, oneIn(4) ? real() : 1}}};
        const std::array<D3D11_RECT, 16> scissors{rect()};
        user->RSSetViewports(mostly(1, 3), orNull(viewports.data()));
        user->RSSetScissorRects(mostly(1, 3), orNull(scissors.data()));
        user->OMSetBlendState(nullptr, orNull(Color{real(), real()}.data()), oneIn(16) ? edge() : ~0U);
        std::array<ComPtr<ID3D11ShaderResourceView>, 2> got;
        user->PSGetShaderResources(about(130), 2, orNull(got[0].GetAddressOf()));
    }

    void draw() {
        ID3D11DeviceContext* user = context();
        user->IASetInputLayout(pick(layouts_));
        user->IASetPrimitiveTopology(static_cast<D3D11_PRIMITIVE_TOPOLOGY>(mostly(4, 40)));
        user->VSSetShader(orNull(vertexShader_.Get()), nullptr, 0);
        user->PSSetShader(pick(pixelShaders_), nullptr, 0);
        user->CSSetShader(orNull(computeShader_.Get()), nullptr, 0);
        user->DrawInstanced(below(40), below(3), about(64), about(4));
        user->DrawIndexedInstanced(below(40), below(3), about(64), about<INT>(4), about(4));
        const UINT offset = oneIn(4) ? edge() : 32 * below(6);
        user->DrawInstancedIndirect(oneIn(8) ? pick(buffers_) : arguments_.Get(), offset);
        user->DrawIndexedInstancedIndirect(orNull(arguments_.Get()), offset);
        user->Dispatch(below(3), below(3), oneIn(8) ? edge() | 0x10000 : 1);
        user->DispatchIndirect(oneIn(8) ? arguments_.Get() : pick(buffers_), edge() | 0x100);
    }

    void useQuery() {
        const D3D11_QUERY_DESC desc{about<D3D11_QUERY>(16), mostly(0, 2)};
        ComPtr<ID3D11Query> made;
        if (oneIn(4)) note(device_->CreateQuery(orNull(&desc), &made));
        keep(queries_, made);
        context()->Begin(pick(queries_));
        context()->End(pick(queries_));
        std::array<UINT64, 11> data{};
        note(context()->GetData(pick(queries_), orNull(data.data()), pick<UINT>({4, 8, 16, 88, edge()}), about(2)));
        context()->SetPredication(oneIn(8) ? static_cast<ID3D11Predicate*>(pick(queries_)) : nullptr, oneIn(2));
    }

    void finish() {
        if (!oneIn(4)) return;
        ComPtr<ID3D11CommandList> list;
        note(contexts_[!oneIn(8)]->FinishCommandList(!oneIn(4), orNull(list.GetAddressOf())));
        if (lists_.size() == 3) lists_.erase(lists_.begin());
        if (list) lists_.push_back(list);
        contexts_[0]->ExecuteCommandList(pick(lists_), !oneIn(8));
        context()->Flush();
    }

    ID3D11Device* device_;
    const Gpu other_;
    std::array<ComPtr<ID3D11DeviceContext>, 2> contexts_;
    std::vector<std::byte> fetches_ = assemble(kFetches);
    ComPtr<ID3D11VertexShader> vertexShader_;
    ComPtr<ID3D11ComputeShader> computeShader_;
    ComPtr<ID3D11Buffer> arguments_;
    std::vector<ComPtr<ID3D11PixelShader>> pixelShaders_;
    std::vector<ComPtr<ID3D11Resource>> resources_;
    std::vector<ComPtr<ID3D11Buffer>> buffers_;
    std::vector<ComPtr<ID3D11ShaderResourceView>> inputs_;
    std::vector<ComPtr<ID3D11RenderTargetView>> targets_;
    std::vector<ComPtr<ID3D11DepthStencilView>> depths_;
    std::vector<ComPtr<ID3D11UnorderedAccessView>> uavs_;
    std::vector<ComPtr<ID3D11InputLayout>> layouts_;
    std::vector<ComPtr<ID3D11Query>> queries_;
    std::vector<ComPtr<ID3D11CommandList>> lists_;
};

} // namespace

TEST_CASE("Direct3D 11 refuses hostile arguments or gives them a result, and goes on", "[hostile]") {
    const uint32_t index = GENERATE(0, 1);
    CAPTURE(hostileSeed(index));
    const Gpu gpu(D3D_FEATURE_LEVEL_11_1, index == 1 ? D3D11_CREATE_DEVICE_DEBUG : 0);
    const ULONG references = referenceCount(gpu.device.Get());
    {
        Abuse abuse(gpu, hostileSeed(index));
        abuse.run(2000);
        CHECK(abuse.results[S_OK] > 300);
        CHECK(abuse.results[E_INVALIDARG] > 300);
        for (const HRESULT known : {S_OK, S_FALSE, E_INVALIDARG, E_OUTOFMEMORY, DXGI_ERROR_INVALID_CALL,
                                    D3D11_ERROR_DEFERRED_CONTEXT_MAP_WITHOUT_INITIAL_DISCARD})
            abuse.results.erase(known);
        for (const auto& [result, count] : abuse.results) FAIL_CHECK(count << " calls gave " << std::hex << result);
    }
    CHECK(referenceCount(gpu.device.Get()) == references);
    gpu.draw(gpu.context.Get(), kGreen);
    CHECK(gpu.shown() == packed(kGreen));
}

} // namespace weft::test
