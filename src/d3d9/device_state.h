#pragma once

#include "d3d9/device_core.h"
#include "d3d9/matrix.h"
#include "d3d9/state_block.h"
#include "d3d9/texture.h"
#include "platform/log.h"

namespace weft::d3d9 {

/// The methods that set and get what state blocks can hold.
class DeviceState : public DeviceCore {
public:
    using DeviceCore::DeviceCore;

    HRESULT STDMETHODCALLTYPE CreateStateBlock(D3DSTATEBLOCKTYPE type, IDirect3DStateBlock9** result) final {
        return call([&] {
            ensure(!recording_, "a state block is being recorded");
            const Ref<StateBlock> block = makeRef<StateBlock>(backend_, state_, recording_);
            block->include(type, vertexFloatCount());
            handOut(result, block.get());
        });
    }
    HRESULT STDMETHODCALLTYPE BeginStateBlock() final {
        return call([&] {
            ensure(!recording_, "a state block is being recorded");
            recording_ = makeRef<StateBlock>(backend_, state_, recording_);
        });
    }
    HRESULT STDMETHODCALLTYPE EndStateBlock(IDirect3DStateBlock9** result) final {
        return call([&] {
            ensure(recording_ && result, "no state block is being recorded, or there is no place for it");
            *result = share(std::exchange(recording_, nullptr).get());
        });
    }

    HRESULT STDMETHODCALLTYPE SetRenderState(D3DRENDERSTATETYPE state, DWORD value) final {
        return callQuickly([&] {
            if (static_cast<uint32_t>(state) > D3DRS_BLENDOPALPHA) return;
            if (state == D3DRS_POINTSIZE) obeyVendorCode(value);
            if (value != 0 && state >= D3DRS_WRAP8 && state <= D3DRS_WRAP15)
                logOnce("SetRenderState: only the first eight sets of texture coordinates can wrap");
            set(values_.render[state], value, dirtiedByRenderState(state));
        });
    }
    HRESULT STDMETHODCALLTYPE GetRenderState(D3DRENDERSTATETYPE state, DWORD* value) final {
        return call([&] {
            ensure(static_cast<uint32_t>(state) <= D3DRS_BLENDOPALPHA, "there is no such state");
            given(value) = values_.render[state];
        });
    }

    HRESULT STDMETHODCALLTYPE SetTextureStageState(DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD value) final {
        return callQuickly([&] {
            if (stage < legacy::kTextureStages && static_cast<uint32_t>(state) <= D3DTSS_CONSTANT)
                set(values_.stages[stage][state], value, dirtiedByStageState(stage, state));
        });
    }
    HRESULT STDMETHODCALLTYPE GetTextureStageState(DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD* value) final {
        return call([&] {
            ensure(stage < legacy::kTextureStages && static_cast<uint32_t>(state) <= D3DTSS_CONSTANT,
                   "there is no such stage or state");
            given(value) = values_.stages[stage][state];
        });
    }

    HRESULT STDMETHODCALLTYPE SetSamplerState(DWORD sampler, D3DSAMPLERSTATETYPE state, DWORD value) final {
        return callQuickly([&] {
            const uint32_t slot = slotOf(sampler);
            if (slot == kSamplers || !isKnown(state)) return;
            SamplerStates& states = values_.samplers[slot];
            if (state == D3DSAMP_MIPMAPLODBIAS && (value == fourCc("GET4") || value == fourCc("GET1")))
                set(states[kFetch4State], DWORD{value == fourCc("GET4")}, dirtiedBySampler(slot));
            set(states[state], value, dirtiedBySampler(slot));
        });
    }
    HRESULT STDMETHODCALLTYPE GetSamplerState(DWORD sampler, D3DSAMPLERSTATETYPE state, DWORD* value) final {
        return call([&] {
            const uint32_t slot = slotOf(sampler);
            given(value) = slot != kSamplers && isKnown(state) ? values_.samplers[slot][state] : 0;
        });
    }

    HRESULT STDMETHODCALLTYPE SetTexture(DWORD sampler, IDirect3DBaseTexture9* texture) final {
        return callQuickly([&] {
            if (slotOf(sampler) != kSamplers) bind(slotOf(sampler), imageOf(texture, backend_));
        });
    }
    HRESULT STDMETHODCALLTYPE GetTexture(DWORD sampler, IDirect3DBaseTexture9** texture) final {
        return call([&] {
            handOut(texture, slotOf(sampler) == kSamplers ? nullptr : textureOf(state_.texture(slotOf(sampler))));
        });
    }

    HRESULT STDMETHODCALLTYPE SetTransform(D3DTRANSFORMSTATETYPE which, const D3DMATRIX* matrix) final {
        return callQuickly([&] {
            const auto [field, dirtied] = transform(which);
            set(*field, std::bit_cast<Matrix>(given(matrix)), dirtied);
        });
    }
    HRESULT STDMETHODCALLTYPE GetTransform(D3DTRANSFORMSTATETYPE which, D3DMATRIX* matrix) final {
        return call([&] { given(matrix) = std::bit_cast<D3DMATRIX>(*transform(which).first); });
    }
    /// Windows does not record this in a state block.
    HRESULT STDMETHODCALLTYPE MultiplyTransform(D3DTRANSFORMSTATETYPE which, const D3DMATRIX* matrix) final {
        return call([&] {
            const auto [field, dirtied] = transform(which);
            const Matrix product = std::bit_cast<Matrix>(given(matrix)) * *field;
            state_.assign(field, &product, sizeof(product), dirtied);
        });
    }

    HRESULT STDMETHODCALLTYPE SetViewport(const D3DVIEWPORT9* viewport) final {
        return callQuickly([&] { set(values_.viewport, given(viewport), kDirtiedByViewport); });
    }
    HRESULT STDMETHODCALLTYPE GetViewport(D3DVIEWPORT9* viewport) final { return get(viewport, values_.viewport); }
    HRESULT STDMETHODCALLTYPE SetScissorRect(const RECT* area) final {
        return callQuickly([&] { set(values_.scissor, given(area), kDirtyViewport); });
    }
    HRESULT STDMETHODCALLTYPE GetScissorRect(RECT* area) final { return get(area, values_.scissor); }
    HRESULT STDMETHODCALLTYPE SetMaterial(const D3DMATERIAL9* material) final {
        return callQuickly([&] { set(values_.material, given(material), kDirtyObject); });
    }
    HRESULT STDMETHODCALLTYPE GetMaterial(D3DMATERIAL9* material) final { return get(material, values_.material); }

    HRESULT STDMETHODCALLTYPE SetLight(DWORD index, const D3DLIGHT9* light) final {
        return call([&] {
            ensure(given(light).Type >= D3DLIGHT_POINT && light->Type <= D3DLIGHT_DIRECTIONAL,
                   "the type of light is unknown");
            ensure(light->Type == D3DLIGHT_DIRECTIONAL ||
                       std::min({light->Attenuation0, light->Attenuation1, light->Attenuation2}) >= 0,
                   "an attenuation is negative");
            recording_ ? recording_->setLight(index, *light) : state_.setLight(index, *light);
        });
    }
    HRESULT STDMETHODCALLTYPE GetLight(DWORD index, D3DLIGHT9* result) final {
        return call([&] { given(result) = light(index).parameters; });
    }
    HRESULT STDMETHODCALLTYPE LightEnable(DWORD index, BOOL enable) final {
        return call([&] { recording_ ? recording_->enableLight(index, enable) : state_.enableLight(index, enable); });
    }
    HRESULT STDMETHODCALLTYPE GetLightEnable(DWORD index, BOOL* enabled) final {
        constexpr BOOL kEnabled = 128; // As on Windows.
        return call([&] { given(enabled) = light(index).enabled ? kEnabled : FALSE; });
    }

    HRESULT STDMETHODCALLTYPE SetClipPlane(DWORD index, const float* plane) final {
        return call([&] { setBytes(clipPlane(index).data(), &given(plane), sizeof(Vector), kDirtyVertexParameters); });
    }
    HRESULT STDMETHODCALLTYPE GetClipPlane(DWORD index, float* plane) final {
        return call([&] { std::ranges::copy(clipPlane(index), &given(plane)); });
    }

    HRESULT STDMETHODCALLTYPE SetNPatchMode(float segments) final {
        if (segments > 1) report("N-patches are not supported", D3D_OK);
        return call([&] { set(values_.patchSegments, segments, 0); });
    }
    float STDMETHODCALLTYPE GetNPatchMode() final { return values_.patchSegments; }

    HRESULT STDMETHODCALLTYPE SetVertexDeclaration(IDirect3DVertexDeclaration9* declaration) final {
        return callQuickly([&] { bind(kDeclarationSlot, unwrap<Declaration>(backend_, declaration)); });
    }
    HRESULT STDMETHODCALLTYPE GetVertexDeclaration(IDirect3DVertexDeclaration9** declaration) final {
        return call([&] { handOut(declaration, state_.declaration()); });
    }
    HRESULT STDMETHODCALLTYPE SetFVF(DWORD fvf) final {
        return callQuickly([&] {
            if (fvf == 0) return;
            const auto make = [&] { return makeRef<Declaration>(backend_, shapes_, elementsOf(fvf), fvf); };
            bind(kDeclarationSlot, fvfDeclarations_.get(fvf, make).get());
        });
    }
    HRESULT STDMETHODCALLTYPE GetFVF(DWORD* fvf) final {
        return call([&] { given(fvf) = state_.declaration() ? state_.declaration()->fvf() : 0; });
    }

    HRESULT STDMETHODCALLTYPE SetStreamSource(UINT index, IDirect3DVertexBuffer9* buffer, UINT offset,
                                              UINT stride) final {
        return callQuickly([&] {
            Stream& target = stream(index);
            bind(kFirstStreamSlot + index, unwrap<VertexBuffer>(backend_, buffer));
            if (!buffer) return;
            set(target.offset, offset, kDirtyStreams);
            set(target.stride, stride, kDirtyStreams);
        });
    }
    HRESULT STDMETHODCALLTYPE GetStreamSource(UINT index, IDirect3DVertexBuffer9** buffer, UINT* offset,
                                              UINT* stride) final {
        return call([&] {
            setIfWanted(offset, stream(index).offset);
            setIfWanted(stride, stream(index).stride);
            handOut(buffer, state_.stream(index));
        });
    }
    HRESULT STDMETHODCALLTYPE SetStreamSourceFreq(UINT index, UINT frequency) final {
        return callQuickly([&] {
            const bool instanced = frequency & D3DSTREAMSOURCE_INSTANCEDATA;
            ensure(frequency != 0 && !(instanced && (index == 0 || (frequency & D3DSTREAMSOURCE_INDEXEDDATA))),
                   "the frequency is not valid");
            set(stream(index).frequency, frequency, kDirtyLayout);
        });
    }
    HRESULT STDMETHODCALLTYPE GetStreamSourceFreq(UINT index, UINT* frequency) final {
        return call([&] { given(frequency) = stream(index).frequency; });
    }
    HRESULT STDMETHODCALLTYPE SetIndices(IDirect3DIndexBuffer9* buffer) final {
        return callQuickly([&] { bind(kIndicesSlot, unwrap<IndexBuffer>(backend_, buffer)); });
    }
    HRESULT STDMETHODCALLTYPE GetIndices(IDirect3DIndexBuffer9** buffer) final {
        return call([&] { handOut(buffer, state_.indices()); });
    }

    HRESULT STDMETHODCALLTYPE SetVertexShader(IDirect3DVertexShader9* shader) final {
        return callQuickly([&] { bind(kVertexShaderSlot, unwrap<VertexShader>(backend_, shader)); });
    }
    HRESULT STDMETHODCALLTYPE GetVertexShader(IDirect3DVertexShader9** shader) final {
        return call([&] { handOut(shader, state_.vertexShader()); });
    }
    HRESULT STDMETHODCALLTYPE SetPixelShader(IDirect3DPixelShader9* shader) final {
        return callQuickly([&] { bind(kPixelShaderSlot, unwrap<PixelShader>(backend_, shader)); });
    }
    HRESULT STDMETHODCALLTYPE GetPixelShader(IDirect3DPixelShader9** shader) final {
        return call([&] { handOut(shader, state_.pixelShader()); });
    }

    HRESULT STDMETHODCALLTYPE SetVertexShaderConstantF(UINT first, const float* data, UINT count) final {
        return callQuickly([&] {
            setConstants(vertexFloats(), first, data, count, kDirtyVertexFloats);
            state_.vertexFloatEnd = std::max(state_.vertexFloatEnd, first + count);
        });
    }
    HRESULT STDMETHODCALLTYPE SetVertexShaderConstantI(UINT first, const int* data, UINT count) final {
        return callQuickly([&] { setConstants(values_.vertexFlow.integers, first, data, count, kDirtyVertexFlow); });
    }
    HRESULT STDMETHODCALLTYPE SetVertexShaderConstantB(UINT first, const BOOL* data, UINT count) final {
        return callQuickly([&] { setConstants(values_.vertexFlow.booleans, first, data, count, kDirtyVertexFlow); });
    }
    HRESULT STDMETHODCALLTYPE SetPixelShaderConstantF(UINT first, const float* data, UINT count) final {
        return callQuickly([&] { setConstants(values_.pixelFloats, first, data, count, kDirtyPixelFloats); });
    }
    HRESULT STDMETHODCALLTYPE SetPixelShaderConstantI(UINT first, const int* data, UINT count) final {
        return callQuickly([&] { setConstants(values_.pixelFlow.integers, first, data, count, kDirtyPixelFlow); });
    }
    HRESULT STDMETHODCALLTYPE SetPixelShaderConstantB(UINT first, const BOOL* data, UINT count) final {
        return callQuickly([&] { setConstants(values_.pixelFlow.booleans, first, data, count, kDirtyPixelFlow); });
    }
    HRESULT STDMETHODCALLTYPE GetVertexShaderConstantF(UINT first, float* data, UINT count) final {
        return call([&] { getConstants(vertexFloats(), first, data, count); });
    }
    HRESULT STDMETHODCALLTYPE GetVertexShaderConstantI(UINT first, int* data, UINT count) final {
        return call([&] { getConstants(values_.vertexFlow.integers, first, data, count); });
    }
    HRESULT STDMETHODCALLTYPE GetVertexShaderConstantB(UINT first, BOOL* data, UINT count) final {
        return call([&] { getConstants(values_.vertexFlow.booleans, first, data, count); });
    }
    HRESULT STDMETHODCALLTYPE GetPixelShaderConstantF(UINT first, float* data, UINT count) final {
        return call([&] { getConstants(values_.pixelFloats, first, data, count); });
    }
    HRESULT STDMETHODCALLTYPE GetPixelShaderConstantI(UINT first, int* data, UINT count) final {
        return call([&] { getConstants(values_.pixelFlow.integers, first, data, count); });
    }
    HRESULT STDMETHODCALLTYPE GetPixelShaderConstantB(UINT first, BOOL* data, UINT count) final {
        return call([&] { getConstants(values_.pixelFlow.booleans, first, data, count); });
    }

    HRESULT STDMETHODCALLTYPE SetSoftwareVertexProcessing(BOOL software) final {
        return call([&] {
            ensure(software ? allowsSoftwareProcessing() : !backend_.softwareOnly,
                   "the device does not have mixed vertex processing");
            state_.softwareProcessing = software;
            backend_.dirty |= kDirtyVertexProgram | kDirtyVertexFloats;
        });
    }
    BOOL STDMETHODCALLTYPE GetSoftwareVertexProcessing() final { return state_.softwareProcessing; }

protected:
    [[nodiscard]] uint32_t vertexFloatCount() const {
        return allowsSoftwareProcessing() ? legacy::kSoftwareConstants : legacy::kHardwareConstants;
    }
    void resetState() {
        recording_ = nullptr;
        state_.reset();
    }

private:
    void setBytes(void* field, const void* value, size_t size, uint64_t dirtied) {
        recording_ ? recording_->assign(field, value, size, dirtied) : state_.assign(field, value, size, dirtied);
    }
    template <class Field>
    void set(Field& field, const Field& value, uint64_t dirtied) {
        setBytes(&field, &value, sizeof(Field), dirtied);
    }
    void bind(uint32_t slot, RefCounted* object) {
        recording_ ? recording_->bind(slot, object) : state_.bind(slot, object);
    }

    template <class Registers>
    static auto range(Registers&& registers, UINT first, const void* data, UINT count) {
        ensure(first <= registers.size() && count <= registers.size() - first && (data || count == 0),
               "the constants are out of range or missing");
        return gsl::as_writable_bytes(gsl::span(registers.data() + first, count));
    }
    template <class Registers>
    void setConstants(Registers&& registers, UINT first, const void* data, UINT count, uint64_t dirtied) {
        const auto bytes = range(registers, first, data, count);
        if (!bytes.empty()) setBytes(bytes.data(), data, bytes.size(), dirtied);
    }
    template <class Registers>
    static void getConstants(Registers&& registers, UINT first, void* data, UINT count) {
        std::ranges::copy(range(registers, first, data, count), static_cast<std::byte*>(data));
    }
    gsl::span<Vector> vertexFloats() { return {values_.vertexFloats.data(), vertexFloatCount()}; }

    /// kSamplers for one that does not exist, or that only tessellation would use.
    static uint32_t slotOf(DWORD sampler) {
        if (sampler < legacy::kPixelSamplers) return sampler;
        return legacy::kPixelSamplers + std::min<uint32_t>(sampler - D3DVERTEXTEXTURESAMPLER0, legacy::kVertexSamplers);
    }
    static bool isKnown(D3DSAMPLERSTATETYPE state) { return state >= D3DSAMP_ADDRESSU && state <= D3DSAMP_DMAPOFFSET; }

    std::pair<Matrix*, uint64_t> transform(uint32_t which) {
        if (const uint32_t world = which - D3DTS_WORLD; world < kWorldMatrices) {
            // Even a matrix that stays as it was must now be copied.
            if (world >= state_.worldEnd) backend_.dirty |= kDirtyPalette;
            state_.worldEnd = std::max(state_.worldEnd, world + 1);
            return {&values_.worlds[world], kDirtiedByWorld};
        }
        if (which == D3DTS_VIEW) return {&values_.view, kDirtiedByView};
        if (which == D3DTS_PROJECTION) return {&values_.projection, kDirtiedByProjection};
        ensure(which - D3DTS_TEXTURE0 < legacy::kTextureStages, "there is no such transform");
        return {&values_.textureMatrices[which - D3DTS_TEXTURE0], kDirtyVertexParameters};
    }
    Vector& clipPlane(DWORD index) { return values_.clipPlanes[std::min<size_t>(index, legacy::kClipPlanes - 1)]; }
    Stream& stream(UINT index) {
        ensure(index < kStreams, "there is no such stream");
        return values_.streams[index];
    }
    const Light& light(DWORD index) {
        const auto found = state_.lights().find(index);
        ensure(found != state_.lights().end(), "the light was never set");
        return found->second;
    }

    /// AMD's drivers take these point sizes as commands.
    void obeyVendorCode(DWORD code) {
        constexpr DWORD kResolveDepth = 0x7fa05000;
        if (code == fourCc("A2M1") || code == fourCc("A2M0"))
            set(values_.render[kAlphaToCoverageState], DWORD{code == fourCc("A2M1")},
                dirtiedByRenderState(kAlphaToCoverageState));
        Image* target = state_.texture(0);
        Surface* source = state_.depthStencil.get();
        if (code != kResolveDepth || !target || !source || target == &source->image() ||
            !target->format().has(Format::kDepth) || target->bounds(0) != source->bounds())
            return;
        const DefaultFloats floats;
        blitter_.copyDepth(Region::of(target->resource()), Region::of(*source, toRect(source->bounds())));
    }

    Ref<StateBlock> recording_;
    Cache<DWORD, Ref<Declaration>> fvfDeclarations_;
};

} // namespace weft::d3d9
