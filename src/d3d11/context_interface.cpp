// The methods of ID3D11DeviceContext4 that are the same for both kinds of context.

#include "d3d11/bindings.h"
#include "d3d11/context.h"
#include "d3d11/draw_checks.h"
#include "d3d11/input_layout.h"
#include "d3d11/query.h"
#include "d3d11/shader.h"
#include "d3d11/states.h"
#include "d3d11/transfers.h"
#include "platform/trace.h"
#include "platform/windows/markers.h"

#include <gsl/util>

#include <algorithm>
#include <bit>

namespace weft::d3d11 {
namespace {

constexpr const char* kNoTiles = "Weft has no tiled resources";

/// What is in a slot; a slot that does not exist is empty.
template <class Slots>
auto slotOf(const Slots& slots, UINT first, UINT index) {
    return fits(first, index, slots.size() - 1) ? slots[first + index] : typename Slots::value_type{};
}

template <class T>
T* element(T* array, UINT index) {
    return array ? array + index : nullptr;
}

/// Another device's shaders, states and targets can be bound. Once the program lets one go, its device may be gone.
template <class Object>
Object* unlessOrphaned(const Device& device, Object* object) {
    return object && &object->device() != &device && !object->heldByProgram() ? nullptr : object;
}

void getConstantBuffers(const raster::StageState& stage, UINT first, UINT count, ID3D11Buffer** buffers,
                        UINT* firstConstants, UINT* constantCounts) {
    for (UINT i = 0; i < count; ++i) {
        const raster::ConstantBufferBinding binding = slotOf(stage.constantBuffers, first, i);
        handOut(element(buffers, i), static_cast<Resource*>(binding.buffer));
        setIfWanted(element(firstConstants, i), binding.firstConstant);
        setIfWanted(element(constantCounts, i), binding.constantCount);
    }
}

/// Returns the shader that the program bound, without a reference.
Shader* getShader(const Device& device, const raster::StageState& stage, ID3D11ClassInstance** instances,
                  UINT* instanceCount) {
    auto* bound = static_cast<Shader*>(stage.shader);
    if (bound && !unlessOrphaned(device, &bound->unlinked())) bound = nullptr;
    if (instanceCount) {
        const UINT room = std::exchange(*instanceCount, bound ? static_cast<UINT>(bound->instances().size()) : 0);
        for (UINT i = 0; instances && i < room; ++i)
            handOut(instances + i, i < *instanceCount ? unlessOrphaned(device, bound->instances()[i].get()) : nullptr);
    }
    return bound ? &bound->unlinked() : nullptr;
}

/// For viewports and scissors. The array is filled with zeros past those that are bound.
template <class Bound, class Out>
void getRectangles(const Bound& bound, uint32_t boundCount, UINT* count, Out* out) {
    const UINT room = required(count);
    for (UINT i = 0; out && i < room; ++i) out[i] = std::bit_cast<Out>(slotOf(bound, 0, i));
    *count = out ? std::min(room, boundCount) : boundCount;
}

// The ten methods that each stage has under its own prefix.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define WEFT_STAGE_METHODS(XS, stageName, ShaderInterface)                                                             \
    void STDMETHODCALLTYPE XS##SetShader(ShaderInterface* shader, ID3D11ClassInstance* const* instances, UINT count)   \
        override {                                                                                                     \
        runQuickly([&] { bindShader(recorder(), Stage::stageName, shader, instances, count); });                       \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##SetConstantBuffers(UINT first, UINT count, ID3D11Buffer* const* buffers) override {     \
        runQuickly([&] { bindConstantBuffers(*this, Stage::stageName, first, count, buffers, nullptr, nullptr); });    \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##SetConstantBuffers1(UINT first, UINT count, ID3D11Buffer* const* buffers,               \
                                                   const UINT* offsets, const UINT* sizes) override {                  \
        runQuickly([&] { bindConstantBuffers(*this, Stage::stageName, first, count, buffers, offsets, sizes); });      \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##SetShaderResources(UINT first, UINT count, ID3D11ShaderResourceView* const* views)      \
        override {                                                                                                     \
        runQuickly([&] { bindViews(*this, Stage::stageName, first, count, views); });                                  \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##SetSamplers(UINT first, UINT count, ID3D11SamplerState* const* samplers) override {     \
        runQuickly([&] { bindSamplers(recorder(), Stage::stageName, first, count, samplers); });                       \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##GetShader(ShaderInterface** shader, ID3D11ClassInstance** instances, UINT* count)       \
        override {                                                                                                     \
        handOut(shader, getShader(device(), bound()->stage(Stage::stageName), instances, count));                      \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##GetConstantBuffers(UINT first, UINT count, ID3D11Buffer** buffers) override {           \
        XS##GetConstantBuffers1(first, count, buffers, nullptr, nullptr);                                              \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##GetConstantBuffers1(UINT first, UINT count, ID3D11Buffer** buffers, UINT* offsets,      \
                                                   UINT* sizes) override {                                             \
        getConstantBuffers(bound()->stage(Stage::stageName), first, count, buffers, offsets, sizes);                   \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##GetShaderResources(UINT first, UINT count, ID3D11ShaderResourceView** views) override { \
        getSlots<View>(bound()->stage(Stage::stageName).views, first, count, views);                                   \
    }                                                                                                                  \
    void STDMETHODCALLTYPE XS##GetSamplers(UINT first, UINT count, ID3D11SamplerState** samplers) override {           \
        getSlots<SamplerState>(bound()->stage(Stage::stageName).samplers, first, count, samplers);                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

class ContextInterface final : public Context {
    /// The bound state, under the context's lock for as long as this lives.
    struct Bound {
        std::unique_lock<std::recursive_mutex> lock;
        const command::ContextState& state;
        const command::ContextState* operator->() const { return &state; }
    };
    /// With the debug layer, or once a target of another device has been bound.
    bool checksDraws_ = debug() != nullptr;

    Bound bound() { return {lock().takeIfProtected(), recorder().state()}; }

    template <class Object, class Core, class Interface>
    void get(Core* object, Interface** out) {
        handOut(out, unlessOrphaned(device(), static_cast<Object*>(object)));
    }
    template <class Object, class Slots, class Interface>
    void getSlots(const Slots& slots, UINT first, UINT count, Interface** out) {
        for (UINT i = 0; out && i < count; ++i) get<Object>(slotOf(slots, first, i), out + i);
    }

    IUnknown* findInterface(REFIID iid) override {
        if (isOneOf<ID3D11VideoContext>(iid))
            announce({Severity::Info}, "Weft has no video context", {"QueryInterface", debug()});
        return Context::findInterface(iid);
    }

    Resource& resourceOf(ID3D11Resource* resource) { return required(ownedBy(device(), unwrap<Resource>(resource))); }
    View& viewOf(ID3D11View* view) { return required(ownedBy(device(), unwrap<View>(view))); }

    Resource& indirectArguments(ID3D11Buffer* buffer, UINT offset, UINT words) {
        Resource& arguments = resourceOf(buffer);
        require(arguments.info().misc & D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS,
                "the buffer lacks D3D11_RESOURCE_MISC_DRAWINDIRECT_ARGS");
        require(offset % 4 == 0 && fits(offset, 4 * words, arguments.info().width),
                "the arguments are not aligned within the buffer");
        return arguments;
    }

    void setOutputs(const TargetRange& targets, const UavRange& uavs, const char* name = __builtin_FUNCTION()) {
        const auto bind = [&] {
            const auto noteForeign = gsl::finally([&] { checksDraws_ |= foreignTarget() != nullptr; });
            bindOutputs(*this, targets, uavs, name);
        };
        run(bind, {}, name);
    }

    [[nodiscard]] const View* foreignTarget() {
        const raster::Targets& targets = recorder().state().targets;
        const auto isForeign = [&](const raster::View* view) {
            return view && &static_cast<const View*>(view)->device() != &device();
        };
        const auto* color = std::ranges::find_if(targets.colors, isForeign);
        if (color != targets.colors.end()) return static_cast<const View*>(*color);
        return isForeign(targets.depthStencil) ? static_cast<const View*>(targets.depthStencil) : nullptr;
    }

    void check(const raster::DrawCall& call, const char* name) {
        if (const View* target = foreignTarget()) refuse("a target belongs to another device", about(target));
        if (debug()) checkDraw(*this, call, {name, debug()});
    }

    void draw(const raster::DrawCall& call, const char* name = __builtin_FUNCTION()) {
        const auto record = [&] {
            if (checksDraws_) [[unlikely]]
                check(call, name);
            recorder().draw(call);
        };
        runQuickly(record, {}, name);
    }

    void drawIndirect(ID3D11Buffer* buffer, UINT offset, bool indexed, const char* name = __builtin_FUNCTION()) {
        const auto record = [&] {
            Resource& arguments = indirectArguments(buffer, offset, indexed ? 5 : 4);
            if (checksDraws_) check({.indexed = indexed}, name);
            recorder().drawIndirect(arguments, offset, indexed);
        };
        runQuickly(record, {named(buffer)}, name);
    }

public:
    using Context::Context;

    WEFT_STAGE_METHODS(VS, Vertex, ID3D11VertexShader)
    WEFT_STAGE_METHODS(HS, Hull, ID3D11HullShader)
    WEFT_STAGE_METHODS(DS, Domain, ID3D11DomainShader)
    WEFT_STAGE_METHODS(GS, Geometry, ID3D11GeometryShader)
    WEFT_STAGE_METHODS(PS, Pixel, ID3D11PixelShader)
    WEFT_STAGE_METHODS(CS, Compute, ID3D11ComputeShader)

    void STDMETHODCALLTYPE CSSetUnorderedAccessViews(UINT first, UINT count, ID3D11UnorderedAccessView* const* views,
                                                     const UINT* counters) override {
        run([&] { bindComputeUavs(*this, {first, count, views, counters}); });
    }
    void STDMETHODCALLTYPE CSGetUnorderedAccessViews(UINT first, UINT count,
                                                     ID3D11UnorderedAccessView** views) override {
        getSlots<View>(bound()->computeUavs, first, count, views);
    }

    // The input assembler and stream output.

    void STDMETHODCALLTYPE IASetInputLayout(ID3D11InputLayout* layout) override {
        runQuickly([&] { recorder().setInputLayout(unwrap<InputLayout>(layout)); });
    }
    void STDMETHODCALLTYPE IASetVertexBuffers(UINT first, UINT count, ID3D11Buffer* const* buffers, const UINT* strides,
                                              const UINT* offsets) override {
        runQuickly([&] { bindVertexBuffers(*this, first, count, buffers, strides, offsets); });
    }
    void STDMETHODCALLTYPE IASetIndexBuffer(ID3D11Buffer* buffer, DXGI_FORMAT format, UINT offset) override {
        runQuickly([&] { bindIndexBuffer(*this, buffer, format, offset); });
    }
    void STDMETHODCALLTYPE IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY topology) override {
        runQuickly([&] { bindTopology(recorder(), topology); });
    }
    void STDMETHODCALLTYPE SOSetTargets(UINT count, ID3D11Buffer* const* buffers, const UINT* offsets) override {
        run([&] { bindStreamOutputs(*this, count, buffers, offsets); });
    }

    void STDMETHODCALLTYPE IAGetInputLayout(ID3D11InputLayout** layout) override {
        get<InputLayout>(bound()->inputLayout, layout);
    }
    void STDMETHODCALLTYPE IAGetVertexBuffers(UINT first, UINT count, ID3D11Buffer** buffers, UINT* strides,
                                              UINT* offsets) override {
        const Bound state = bound();
        for (UINT i = 0; i < count; ++i) {
            const raster::VertexBufferBinding binding = slotOf(state->vertexBuffers, first, i);
            handOut(element(buffers, i), static_cast<Resource*>(binding.buffer));
            setIfWanted(element(strides, i), binding.stride);
            setIfWanted(element(offsets, i), binding.offset);
        }
    }
    void STDMETHODCALLTYPE IAGetIndexBuffer(ID3D11Buffer** buffer, DXGI_FORMAT* format, UINT* offset) override {
        const Bound state = bound();
        handOut(buffer, static_cast<Resource*>(state->indexBuffer.buffer));
        setIfWanted(format, static_cast<DXGI_FORMAT>(state->indexBuffer.format));
        setIfWanted(offset, state->indexBuffer.offset);
    }
    void STDMETHODCALLTYPE IAGetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY* topology) override {
        setIfWanted(topology, static_cast<D3D11_PRIMITIVE_TOPOLOGY>(bound()->topology));
    }
    void STDMETHODCALLTYPE SOGetTargets(UINT count, ID3D11Buffer** buffers) override {
        const Bound state = bound();
        for (UINT i = 0; i < count; ++i)
            handOut(element(buffers, i), static_cast<Resource*>(slotOf(state->streamOutputs, 0, i).buffer));
    }

    // The rasterizer.

    void STDMETHODCALLTYPE RSSetState(ID3D11RasterizerState* state) override {
        runQuickly([&] { recorder().setRasterizer(unwrap<RasterizerState>(state)); });
    }
    void STDMETHODCALLTYPE RSSetViewports(UINT count, const D3D11_VIEWPORT* viewports) override {
        run([&] { bindViewports(recorder(), count, viewports, device().level()); });
    }
    void STDMETHODCALLTYPE RSSetScissorRects(UINT count, const D3D11_RECT* rects) override {
        run([&] { bindScissors(recorder(), count, rects); });
    }

    void STDMETHODCALLTYPE RSGetState(ID3D11RasterizerState** state) override {
        get<RasterizerState>(bound()->rasterizer, state);
    }
    void STDMETHODCALLTYPE RSGetViewports(UINT* count, D3D11_VIEWPORT* viewports) override {
        run([&] { getRectangles(recorder().state().viewports, recorder().state().viewportCount, count, viewports); });
    }
    void STDMETHODCALLTYPE RSGetScissorRects(UINT* count, D3D11_RECT* rects) override {
        run([&] { getRectangles(recorder().state().scissors, recorder().state().scissorCount, count, rects); });
    }

    // The output merger.

    void STDMETHODCALLTYPE OMSetRenderTargets(UINT count, ID3D11RenderTargetView* const* colors,
                                              ID3D11DepthStencilView* depthStencil) override {
        setOutputs({count, colors, depthStencil}, {});
    }
    void STDMETHODCALLTYPE OMSetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView* const* colors,
                                                                     ID3D11DepthStencilView* depthStencil,
                                                                     UINT firstUav, UINT uavCount,
                                                                     ID3D11UnorderedAccessView* const* uavs,
                                                                     const UINT* counters) override {
        setOutputs({count, colors, depthStencil}, {firstUav, uavCount, uavs, counters});
    }
    void STDMETHODCALLTYPE OMSetBlendState(ID3D11BlendState* state, const FLOAT factor[4], UINT sampleMask) override {
        raster::BlendBinding binding{.state = unwrap<BlendState>(state), .sampleMask = sampleMask};
        if (factor) std::copy_n(factor, binding.factor.size(), binding.factor.begin());
        run([&] { recorder().setBlend(binding); });
    }
    void STDMETHODCALLTYPE OMSetDepthStencilState(ID3D11DepthStencilState* state, UINT reference) override {
        runQuickly([&] { recorder().setDepthStencil({unwrap<DepthStencilState>(state), reference}); });
    }

    void STDMETHODCALLTYPE OMGetRenderTargets(UINT count, ID3D11RenderTargetView** colors,
                                              ID3D11DepthStencilView** depthStencil) override {
        OMGetRenderTargetsAndUnorderedAccessViews(count, colors, depthStencil, 0, 0, nullptr);
    }
    void STDMETHODCALLTYPE OMGetRenderTargetsAndUnorderedAccessViews(UINT count, ID3D11RenderTargetView** colors,
                                                                     ID3D11DepthStencilView** depthStencil,
                                                                     UINT firstUav, UINT uavCount,
                                                                     ID3D11UnorderedAccessView** uavs) override {
        const Bound state = bound();
        getSlots<View>(state->targets.colors, 0, count, colors);
        get<View>(state->targets.depthStencil, depthStencil);
        getSlots<View>(state->graphicsUavs, firstUav, uavCount, uavs);
    }
    void STDMETHODCALLTYPE OMGetBlendState(ID3D11BlendState** blend, FLOAT factor[4], UINT* sampleMask) override {
        const Bound state = bound();
        get<BlendState>(state->blend.state, blend);
        if (factor) std::ranges::copy(state->blend.factor, factor);
        setIfWanted(sampleMask, state->blend.sampleMask);
    }
    void STDMETHODCALLTYPE OMGetDepthStencilState(ID3D11DepthStencilState** depthStencil, UINT* reference) override {
        const Bound state = bound();
        get<DepthStencilState>(state->depthStencil.state, depthStencil);
        setIfWanted(reference, state->depthStencil.stencilReference);
    }

    // The rest of the state.

    void STDMETHODCALLTYPE SetPredication(ID3D11Predicate* predicate, BOOL value) override {
        run([&] {
            Query* query = ownedBy(device(), unwrap<Query>(predicate));
            require(!query || query->isPredicate(), "the query is no predicate");
            recorder().setPredication({query, value != FALSE});
        });
    }
    void STDMETHODCALLTYPE GetPredication(ID3D11Predicate** predicate, BOOL* value) override {
        const Bound state = bound();
        handOut(predicate, static_cast<Query*>(state->predication.predicate));
        setIfWanted(value, state->predication.value);
    }
    void STDMETHODCALLTYPE ClearState() override {
        run([&] { recorder().setState({}); });
    }

    // Drawing and dispatching.

    void STDMETHODCALLTYPE Draw(UINT count, UINT first) override { draw({.count = count, .first = first}); }
    void STDMETHODCALLTYPE DrawInstanced(UINT count, UINT instances, UINT first, UINT firstInstance) override {
        draw({count, first, instances, firstInstance});
    }
    void STDMETHODCALLTYPE DrawIndexed(UINT count, UINT first, INT baseVertex) override {
        draw({count, first, 1, 0, baseVertex, true});
    }
    void STDMETHODCALLTYPE DrawIndexedInstanced(UINT count, UINT instances, UINT first, INT baseVertex,
                                                UINT firstInstance) override {
        draw({count, first, instances, firstInstance, baseVertex, true});
    }
    void STDMETHODCALLTYPE DrawInstancedIndirect(ID3D11Buffer* arguments, UINT offset) override {
        drawIndirect(arguments, offset, false);
    }
    void STDMETHODCALLTYPE DrawIndexedInstancedIndirect(ID3D11Buffer* arguments, UINT offset) override {
        drawIndirect(arguments, offset, true);
    }
    void STDMETHODCALLTYPE DrawAuto() override {
        run([&] {
            if (checksDraws_) check({}, "DrawAuto");
            recorder().drawAuto();
        });
    }
    void STDMETHODCALLTYPE Dispatch(UINT x, UINT y, UINT z) override {
        run([&] {
            require(std::max({x, y, z}) <= D3D11_CS_DISPATCH_MAX_THREAD_GROUPS_PER_DIMENSION,
                    "there are at most 65535 groups in each direction");
            if (debug()) checkDispatch(*this, {"Dispatch", debug()});
            recorder().dispatch({x, y, z});
        });
    }
    void STDMETHODCALLTYPE DispatchIndirect(ID3D11Buffer* arguments, UINT offset) override {
        const auto record = [&] {
            if (debug()) checkDispatch(*this, {"DispatchIndirect", debug()});
            recorder().dispatchIndirect(indirectArguments(arguments, offset, 3), offset);
        };
        run(record, {named(arguments)});
    }

    // Copying and clearing. Discarding, and the flags of copies, are hints that a CPU has no use for.

    void STDMETHODCALLTYPE CopySubresourceRegion(ID3D11Resource* target, UINT targetIndex, UINT x, UINT y, UINT z,
                                                 ID3D11Resource* source, UINT sourceIndex,
                                                 const D3D11_BOX* box) override {
        const auto copy = [&] {
            copyRegion(recorder(), {resourceOf(target), targetIndex}, {x, y, z}, {resourceOf(source), sourceIndex},
                       box);
        };
        run(copy, {named(target), named(source)});
    }
    void STDMETHODCALLTYPE CopySubresourceRegion1(ID3D11Resource* target, UINT targetIndex, UINT x, UINT y, UINT z,
                                                  ID3D11Resource* source, UINT sourceIndex, const D3D11_BOX* box,
                                                  UINT /*flags*/) override {
        CopySubresourceRegion(target, targetIndex, x, y, z, source, sourceIndex, box);
    }
    void STDMETHODCALLTYPE CopyResource(ID3D11Resource* target, ID3D11Resource* source) override {
        run([&] { copyResource(recorder(), resourceOf(target), resourceOf(source)); }, {named(target), named(source)});
    }
    void STDMETHODCALLTYPE CopyStructureCount(ID3D11Buffer* target, UINT offset,
                                              ID3D11UnorderedAccessView* view) override {
        run([&] { copyCounter(recorder(), resourceOf(target), offset, viewOf(view)); },
            {named(target), named(unwrap<View>(view))});
    }
    void STDMETHODCALLTYPE UpdateSubresource(ID3D11Resource* target, UINT index, const D3D11_BOX* box, const void* data,
                                             UINT rowPitch, UINT slicePitch) override {
        const raster::ConstPixels pixels{static_cast<const std::byte*>(data), rowPitch, slicePitch};
        runQuickly([&] { update(recorder(), {resourceOf(target), index}, box, pixels); }, {named(target)});
    }
    void STDMETHODCALLTYPE UpdateSubresource1(ID3D11Resource* target, UINT index, const D3D11_BOX* box,
                                              const void* data, UINT rowPitch, UINT slicePitch,
                                              UINT /*flags*/) override {
        UpdateSubresource(target, index, box, data, rowPitch, slicePitch);
    }
    void STDMETHODCALLTYPE ResolveSubresource(ID3D11Resource* target, UINT targetIndex, ID3D11Resource* source,
                                              UINT sourceIndex, DXGI_FORMAT format) override {
        run([&] { resolve(recorder(), {resourceOf(target), targetIndex}, {resourceOf(source), sourceIndex}, format); },
            {named(target), named(source)});
    }
    void STDMETHODCALLTYPE GenerateMips(ID3D11ShaderResourceView* view) override {
        run([&] { generateMips(recorder(), viewOf(view)); }, about(unwrap<View>(view)));
    }

    void STDMETHODCALLTYPE ClearRenderTargetView(ID3D11RenderTargetView* view, const FLOAT color[4]) override {
        run([&] { clear(recorder(), viewOf(view), color); }, about(unwrap<View>(view)));
    }
    void STDMETHODCALLTYPE ClearUnorderedAccessViewFloat(ID3D11UnorderedAccessView* view,
                                                         const FLOAT color[4]) override {
        run([&] { clear(recorder(), viewOf(view), color); }, about(unwrap<View>(view)));
    }
    void STDMETHODCALLTYPE ClearUnorderedAccessViewUint(ID3D11UnorderedAccessView* view,
                                                        const UINT values[4]) override {
        run([&] { clearBits(recorder(), viewOf(view), values); }, about(unwrap<View>(view)));
    }
    void STDMETHODCALLTYPE ClearDepthStencilView(ID3D11DepthStencilView* view, UINT flags, FLOAT depth,
                                                 UINT8 stencil) override {
        run([&] { clearDepthStencil(recorder(), viewOf(view), flags, depth, stencil); }, about(unwrap<View>(view)));
    }
    void STDMETHODCALLTYPE ClearView(ID3D11View* view, const FLOAT color[4], const D3D11_RECT* rects,
                                     UINT count) override {
        run([&] { clear(recorder(), viewOf(view), color, {rects, rects ? count : 0}); }, about(unwrap<View>(view)));
    }

    void STDMETHODCALLTYPE DiscardResource(ID3D11Resource* /*resource*/) override {}
    void STDMETHODCALLTYPE DiscardView(ID3D11View* /*view*/) override {}
    void STDMETHODCALLTYPE DiscardView1(ID3D11View* /*view*/, const D3D11_RECT* /*rects*/, UINT /*count*/) override {}

    void STDMETHODCALLTYPE SetResourceMinLOD(ID3D11Resource* resource, FLOAT lod) override {
        const auto set = [&] {
            require(resourceOf(resource).info().misc & D3D11_RESOURCE_MISC_RESOURCE_CLAMP,
                    "the resource lacks D3D11_RESOURCE_MISC_RESOURCE_CLAMP");
            resourceOf(resource).minLod = lod;
            recorder().setMinLevel(resourceOf(resource), lod > 0 ? lod : 0);
        };
        run(set, {named(resource)});
    }
    FLOAT STDMETHODCALLTYPE GetResourceMinLOD(ID3D11Resource* resource) override {
        return resource ? unwrap<Resource>(resource)->minLod.load() : 0;
    }

    // Markers for the trace.

    BOOL STDMETHODCALLTYPE IsAnnotationEnabled() override { return trace::enabled(); }
    void STDMETHODCALLTYPE SetMarkerInt(const WCHAR* label, int /*data*/) override { markers::set(label); }
    void STDMETHODCALLTYPE BeginEventInt(const WCHAR* label, int /*data*/) override { markers::begin(label); }
    void STDMETHODCALLTYPE EndEvent() override { markers::end(); }

    // As on Windows with no protected content.

    void STDMETHODCALLTYPE SetHardwareProtectionState(BOOL enable) override {
        if (enable) report("Weft has no content protection");
    }
    void STDMETHODCALLTYPE GetHardwareProtectionState(BOOL* enabled) override { setIfWanted(enabled, FALSE); }

    // As on hardware without tiled resources.

    HRESULT STDMETHODCALLTYPE UpdateTileMappings(ID3D11Resource*, UINT, const D3D11_TILED_RESOURCE_COORDINATE*,
                                                 const D3D11_TILE_REGION_SIZE*, ID3D11Buffer*, UINT, const UINT*,
                                                 const UINT*, const UINT*, UINT) override {
        return report(kNoTiles);
    }
    HRESULT STDMETHODCALLTYPE CopyTileMappings(ID3D11Resource*, const D3D11_TILED_RESOURCE_COORDINATE*, ID3D11Resource*,
                                               const D3D11_TILED_RESOURCE_COORDINATE*, const D3D11_TILE_REGION_SIZE*,
                                               UINT) override {
        return report(kNoTiles);
    }
    void STDMETHODCALLTYPE CopyTiles(ID3D11Resource*, const D3D11_TILED_RESOURCE_COORDINATE*,
                                     const D3D11_TILE_REGION_SIZE*, ID3D11Buffer*, UINT64, UINT) override {
        report(kNoTiles);
    }
    void STDMETHODCALLTYPE UpdateTiles(ID3D11Resource*, const D3D11_TILED_RESOURCE_COORDINATE*,
                                       const D3D11_TILE_REGION_SIZE*, const void*, UINT) override {
        report(kNoTiles);
    }
    HRESULT STDMETHODCALLTYPE ResizeTilePool(ID3D11Buffer*, UINT64) override { return report(kNoTiles); }
    void STDMETHODCALLTYPE TiledResourceBarrier(ID3D11DeviceChild*, ID3D11DeviceChild*) override { report(kNoTiles); }
};

} // namespace

Ref<Context> makeContext(Device& device, command::Queue* queue) { return new ContextInterface(device, queue); }

} // namespace weft::d3d11
