#include "d3d11/bindings.h"

#include "d3d11/debug.h"
#include "d3d11/features.h"
#include "d3d11/shader.h"
#include "d3d11/states.h"
#include "d3d11/view.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace weft::d3d11 {
namespace {

constexpr UINT kTargetBinds = D3D11_BIND_RENDER_TARGET | D3D11_BIND_DEPTH_STENCIL;

template <class Object, class Interface>
Object* at(Interface* const* array, UINT index) {
    return array ? unwrap<Object>(array[index]) : nullptr;
}

/// Comes before the first slot is set, so that a refused call changes none.
template <class Object, class Interface>
void requireOwn(const Context& context, Interface* const* array, UINT count) {
    for (UINT i = 0; i < count; ++i) ownedBy(context.device(), at<Object>(array, i));
}

void requireSlots(UINT first, UINT count, UINT limit) { require(fits(first, count, limit), "a slot does not exist"); }

/// A call that binds, and the identifiers of what the debug layer may say of it.
struct Call {
    const char* name;
    D3D11_MESSAGE_ID hazard;
    D3D11_MESSAGE_ID wrongBindFlag = D3D11_MESSAGE_ID_UNKNOWN;
};

// By stage.
#define WEFT_FOR_EACH_STAGE(CALL) {CALL(PS), CALL(VS), CALL(GS), CALL(HS), CALL(DS), CALL(CS)}
#define WEFT_VIEWS_CALL(XS) {#XS "SetShaderResources", D3D11_MESSAGE_ID_DEVICE_##XS##SETSHADERRESOURCES_HAZARD}
#define WEFT_CONSTANTS_CALL(XS)                                                                                        \
    {#XS "SetConstantBuffers", D3D11_MESSAGE_ID_DEVICE_##XS##SETCONSTANTBUFFERS_HAZARD,                                \
     D3D11_MESSAGE_ID_##XS##SETCONSTANTBUFFERS_INVALIDBUFFER}
constexpr Call kSetViews[] = WEFT_FOR_EACH_STAGE(WEFT_VIEWS_CALL);
constexpr Call kSetConstants[] = WEFT_FOR_EACH_STAGE(WEFT_CONSTANTS_CALL);
constexpr Call kSetVertices{"IASetVertexBuffers", D3D11_MESSAGE_ID_DEVICE_IASETVERTEXBUFFERS_HAZARD,
                            D3D11_MESSAGE_ID_IASETVERTEXBUFFERS_INVALIDBUFFER};
constexpr Call kSetIndices{"IASetIndexBuffer", D3D11_MESSAGE_ID_DEVICE_IASETINDEXBUFFER_HAZARD,
                           D3D11_MESSAGE_ID_IASETINDEXBUFFER_INVALIDBUFFER};
constexpr Call kSetStreamOutputs{"SOSetTargets", D3D11_MESSAGE_ID_DEVICE_SOSETTARGETS_HAZARD};
constexpr Call kSetComputeUavs{"CSSetUnorderedAccessViews", D3D11_MESSAGE_ID_DEVICE_CSSETUNORDEREDACCESSVIEWS_HAZARD};

void noteHazard(const Context& context, const Call& call, const char* rule, const Subjects& subjects) {
    if (context.debug()) announce(hazard(call.hazard), rule, {call.name, context.debug(), subjects});
}

/// The part of a resource that a binding reads or writes.
struct Footprint {
    const raster::Resource* resource;
    const raster::ViewDesc* view = nullptr; ///< Null for all of it.
};

Footprint footprintOf(const raster::View& view) {
    return {&view.resource(), view.resource().layout().isBuffer() ? nullptr : &view.desc()};
}

/// Depth is 1 and stencil 2. A depth-stencil view counts only for what it writes.
UINT aspectsOf(const raster::ViewDesc& view) {
    const format::FormatInfo& info = format::info(view.format);
    if (info.depth) return UINT{!view.readOnlyDepth} | UINT{info.stencil && !view.readOnlyStencil} << 1;
    return info.channels[0].bits == 0 && info.channels[1].bits != 0 ? 2 : 1;
}

bool intersect(uint32_t first, uint32_t count, uint32_t otherFirst, uint32_t otherCount) {
    return first < otherFirst + otherCount && otherFirst < first + count;
}

bool overlaps(const Footprint& footprint, const raster::View* bound) {
    if (!bound || &bound->resource() != footprint.resource) return false;
    if (!footprint.view) return true;
    const raster::ViewDesc& one = *footprint.view;
    const raster::ViewDesc& other = bound->desc();
    // A volume's slices are of one subresource.
    return intersect(one.firstLevel, one.levelCount, other.firstLevel, other.levelCount) &&
           (footprint.resource->desc().depth > 1 ||
            intersect(one.firstLayer, one.layerCount, other.firstLayer, other.layerCount)) &&
           (aspectsOf(one) & aspectsOf(other));
}

/// `bindable` is a View or a Resource; its bind flags spare most of the search.
template <class Bindable>
bool isOutput(const raster::State& state, const Footprint& footprint, const Bindable& bindable) {
    const auto hit = [&](const raster::View* bound) { return overlaps(footprint, bound); };
    if (bindable.canBind(kTargetBinds) &&
        (std::ranges::any_of(state.targets.colors, hit) || hit(state.targets.depthStencil)))
        return true;
    if (bindable.canBind(D3D11_BIND_UNORDERED_ACCESS) &&
        (std::ranges::any_of(state.graphicsUavs, hit) || std::ranges::any_of(state.computeUavs, hit)))
        return true;
    return bindable.canBind(D3D11_BIND_STREAM_OUTPUT) &&
           std::ranges::contains(state.streamOutputs, footprint.resource, &raster::StreamOutputBinding::buffer);
}

constexpr const char* kStillAnOutput = "the resource is still bound as an output, so the slot is set to null";

/// A buffer without the flag is bound all the same, since games do that and drivers let them.
[[gnu::cold]] void noteWrongBindFlag(const Context& context, const Call& call, const Resource& buffer, UINT bind) {
    if (context.debug())
        announce(error(call.wrongBindFlag), describeLack(bind), {call.name, context.debug(), {named(&buffer)}});
}

Resource* asInput(Context& context, const Call& call, Resource* buffer, UINT bind) {
    if (!buffer) return nullptr;
    if (!buffer->canBind(bind)) noteWrongBindFlag(context, call, *buffer, bind);
    if (!buffer->canBind(kOutputBinds) || !isOutput(context.recorder().state(), {buffer}, *buffer)) return buffer;
    noteHazard(context, call, kStillAnOutput, {named(buffer)});
    return nullptr;
}

[[gnu::noinline]] View* unlessOutput(Context& context, const Call& call, View* view) {
    if (!isOutput(context.recorder().state(), footprintOf(*view), *view)) return view;
    noteHazard(context, call, kStillAnOutput, about(view));
    return nullptr;
}

/// Both of these return whether they unbound anything.
bool unbindInputs(Recorder& recorder, const Footprint& footprint) {
    const raster::State& state = recorder.state();
    bool found = false;
    const auto is = [&](bool hit) { return found |= hit, hit; };
    for (uint32_t index = 0; index < shader::kStageCount; ++index) {
        const raster::StageState& stage = state.stages[index];
        for (uint32_t slot = 0; slot < stage.viewEnd; ++slot)
            if (is(overlaps(footprint, stage.views[slot]))) recorder.setView(static_cast<Stage>(index), slot, nullptr);
    }
    if (!footprint.resource->layout().isBuffer()) return found;
    for (uint32_t index = 0; index < shader::kStageCount; ++index)
        for (uint32_t slot = 0; slot < shader::kConstantBufferSlots; ++slot)
            if (is(state.stages[index].constantBuffers[slot].buffer == footprint.resource))
                recorder.setConstantBuffer(static_cast<Stage>(index), slot, {});
    for (uint32_t slot = 0; slot < raster::kVertexBufferSlots; ++slot)
        if (is(state.vertexBuffers[slot].buffer == footprint.resource)) recorder.setVertexBuffer(slot, {});
    if (is(state.indexBuffer.buffer == footprint.resource)) recorder.setIndexBuffer({});
    return found;
}

/// Of the outputs, only those of the kinds in `binds`.
bool unbindOutputs(Recorder& recorder, const Footprint& footprint, UINT binds) {
    const raster::State& state = recorder.state();
    bool found = false;
    const auto is = [&](bool hit) { return found |= hit, hit; };
    if (binds & kTargetBinds) {
        raster::Targets targets = state.targets;
        for (raster::View*& color : targets.colors)
            if (is(overlaps(footprint, color))) color = nullptr;
        if (is(overlaps(footprint, targets.depthStencil))) targets.depthStencil = nullptr;
        recorder.setTargets(targets);
    }
    if (binds & D3D11_BIND_UNORDERED_ACCESS) {
        for (uint32_t slot = 0; slot < shader::kUavSlots; ++slot) {
            if (is(overlaps(footprint, state.graphicsUavs[slot]))) recorder.setGraphicsUav(slot, nullptr);
            if (is(overlaps(footprint, state.computeUavs[slot]))) recorder.setComputeUav(slot, nullptr);
        }
    }
    if (binds & D3D11_BIND_STREAM_OUTPUT)
        for (uint32_t slot = 0; slot < raster::kStreamOutputSlots; ++slot)
            if (is(state.streamOutputs[slot].buffer == footprint.resource)) recorder.setStreamOutput(slot, {});
    return found;
}

/// Clears the way for binding an output. `binds` are the kinds of output that may be in its way.
void claim(Context& context, const Call& call, const Footprint& footprint, UINT binds, const Subjects& subjects) {
    if (unbindInputs(context.recorder(), footprint))
        noteHazard(context, call, "the resource is still bound as an input, which is set to null", subjects);
    if (unbindOutputs(context.recorder(), footprint, binds))
        noteHazard(context, call, "the resource is still bound as another output, which is set to null", subjects);
}

/// Targets are replaced all at once, so they cannot be in their own way.
void claim(Context& context, const Call& call, const View& view) {
    claim(context, call, footprintOf(view), view.viewed().info().bind & ~(view.info().kind & kTargetBinds),
          about(&view));
}

/// The outputs that one call binds.
class DistinctOutputs {
public:
    /// Several slices of a volume may be targets together.
    void add(const View* view) {
        if (!view) return;
        const raster::ViewDesc& desc = view->desc();
        for (const View* other : gsl::span(views_).first(count_))
            if (overlaps(footprintOf(*view), other) &&
                intersect(desc.firstLayer, desc.layerCount, other->desc().firstLayer, other->desc().layerCount))
                refuse("two outputs overlap", about(view));
        views_[count_++] = view;
    }

private:
    std::array<const View*, shader::kUavSlots + raster::kColorTargets + 1> views_;
    size_t count_ = 0;
};

raster::Targets toTargets(const Device& device, const TargetRange& range, DistinctOutputs& outputs) {
    requireSlots(0, range.count, raster::kColorTargets);
    raster::Targets targets;
    uint32_t samples = 0;
    const auto accept = [&](View* view) {
        if (!view) return view; // Windows binds another device's too, so it is the draws that are refused.
        outputs.add(view);
        const uint32_t own = view->resource().desc().samples;
        if (samples != 0 && samples != own) refuse("the targets' sample counts differ", about(view));
        samples = own;
        return view;
    };
    for (UINT slot = 0; slot < range.count; ++slot) {
        targets.colors[slot] = accept(at<View>(range.colors, slot));
        require(!targets.colors[slot] || slot < limitsOf(device.level()).colorTargets,
                "the feature level has fewer targets");
    }
    targets.depthStencil = accept(unwrap<View>(range.depthStencil));
    return targets;
}

void validate(const Device& device, const UavRange& range, DistinctOutputs& outputs) {
    requireSlots(range.count == 0 ? 0 : range.first, range.count, shader::kUavSlots);
    for (UINT i = 0; i < range.count; ++i) {
        const View* view = ownedBy(device, at<View>(range.views, i));
        require(!view || range.first + i < limitsOf(device.level()).uavSlots, "the feature level has fewer UAV slots");
        outputs.add(view);
    }
}

using UavSlots = std::array<raster::View*, shader::kUavSlots>;

void setUavs(Context& context, const Call& call, const UavRange& range, const UavSlots& bound,
             void (Recorder::*set)(uint32_t, raster::View*)) {
    Recorder& recorder = context.recorder();
    // What the call replaces is in nobody's way, so views may trade slots.
    for (UINT i = 0; i < range.count; ++i)
        if (at<View>(range.views, i) != bound[range.first + i]) (recorder.*set)(range.first + i, nullptr);
    for (UINT i = 0; i < range.count; ++i) {
        View* view = at<View>(range.views, i);
        if (view && view != bound[range.first + i]) claim(context, call, *view);
        (recorder.*set)(range.first + i, view);
        if (view && view->hasCounter() && range.counters && range.counters[i] != ~0U)
            recorder.setCounter(*view, range.counters[i]);
    }
}

void setTargets(Context& context, const Call& call, const raster::Targets& targets) {
    Recorder& recorder = context.recorder();
    if (targets == recorder.state().targets) return;
    for (const raster::View* view : targets.colors)
        if (view) claim(context, call, static_cast<const View&>(*view));
    if (targets.depthStencil) claim(context, call, static_cast<const View&>(*targets.depthStencil));
    recorder.setTargets(targets);
}

bool isWithinBounds(float start, float size) {
    return size >= 0 && start >= D3D11_VIEWPORT_BOUNDS_MIN && start + size <= D3D11_VIEWPORT_BOUNDS_MAX + 1;
}

} // namespace

void bindShader(Recorder& recorder, Stage stage, ID3D11DeviceChild* shader, ID3D11ClassInstance* const* instances,
                UINT instanceCount) {
    Shader* bound = unwrap<Shader>(shader);
    if (!bound || !bound->needsLinking()) return recorder.setShader(stage, bound);
    recorder.setShader(stage, bound->link({&required(instances), instanceCount}).get());
}

void bindConstantBuffers(Context& context, Stage stage, UINT first, UINT count, ID3D11Buffer* const* buffers,
                         const UINT* firstConstants, const UINT* constantCounts) {
    requireSlots(first, count, D3D11_COMMONSHADER_CONSTANT_BUFFER_API_SLOT_COUNT);
    requireOwn<Resource>(context, buffers, count);
    require(!firstConstants == !constantCounts, "offsets and sizes go together");
    for (UINT i = 0; firstConstants && i < count; ++i)
        require((firstConstants[i] | constantCounts[i]) % 16 == 0 && constantCounts[i] <= shader::kMaxConstants,
                "offsets and sizes are multiples of 16 constants, and sizes are at most 4096");
    for (UINT i = 0; i < count; ++i) {
        raster::ConstantBufferBinding binding{asInput(context, kSetConstants[std::to_underlying(stage)],
                                                      at<Resource>(buffers, i), D3D11_BIND_CONSTANT_BUFFER)};
        if (firstConstants && binding.buffer) binding = {binding.buffer, firstConstants[i], constantCounts[i]};
        context.recorder().setConstantBuffer(stage, first + i, binding);
    }
}

void bindViews(Context& context, Stage stage, UINT first, UINT count, ID3D11ShaderResourceView* const* views) {
    requireSlots(first, count, shader::kResourceSlots);
    requireOwn<View>(context, views, count);
    Recorder& recorder = context.recorder();
    for (UINT i = 0; i < count; ++i) {
        View* view = at<View>(views, i);
        if (view && view->canBind(kOutputBinds) && view != recorder.state().stage(stage).views[first + i])
            view = unlessOutput(context, kSetViews[std::to_underlying(stage)], view);
        recorder.setView(stage, first + i, view);
    }
}

void bindSamplers(Recorder& recorder, Stage stage, UINT first, UINT count, ID3D11SamplerState* const* samplers) {
    requireSlots(first, count, shader::kSamplerSlots);
    for (UINT i = 0; i < count; ++i) recorder.setSampler(stage, first + i, at<SamplerState>(samplers, i));
}

void bindVertexBuffers(Context& context, UINT first, UINT count, ID3D11Buffer* const* buffers, const UINT* strides,
                       const UINT* offsets) {
    requireSlots(first, count, raster::kVertexBufferSlots);
    requireOwn<Resource>(context, buffers, count);
    for (UINT i = 0; strides && i < count; ++i)
        require(!at<Resource>(buffers, i) || strides[i] <= shader::kMaxStride, "a stride is at most 2048");
    for (UINT i = 0; i < count; ++i) {
        const raster::VertexBufferBinding binding{
            asInput(context, kSetVertices, at<Resource>(buffers, i), D3D11_BIND_VERTEX_BUFFER),
            strides ? strides[i] : 0, offsets ? offsets[i] : 0};
        context.recorder().setVertexBuffer(first + i, binding);
    }
}

void bindIndexBuffer(Context& context, ID3D11Buffer* buffer, DXGI_FORMAT format, UINT offset) {
    require(!buffer || format == DXGI_FORMAT_R16_UINT || format == DXGI_FORMAT_R32_UINT,
            "indices are R16_UINT or R32_UINT");
    requireOwn<Resource>(context, &buffer, 1);
    context.recorder().setIndexBuffer(
        {asInput(context, kSetIndices, unwrap<Resource>(buffer), D3D11_BIND_INDEX_BUFFER), toFormat(format), offset});
}

void bindTopology(Recorder& recorder, D3D11_PRIMITIVE_TOPOLOGY topology) {
    require(isBetween(topology, D3D_PRIMITIVE_TOPOLOGY_UNDEFINED, D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP) ||
                isBetween(topology, D3D_PRIMITIVE_TOPOLOGY_LINELIST_ADJ, D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP_ADJ) ||
                isBetween(topology, D3D11_PRIMITIVE_TOPOLOGY_1_CONTROL_POINT_PATCHLIST,
                          D3D11_PRIMITIVE_TOPOLOGY_32_CONTROL_POINT_PATCHLIST),
            "the topology is unknown");
    recorder.setTopology(static_cast<raster::Topology>(topology));
}

void bindStreamOutputs(Context& context, UINT count, ID3D11Buffer* const* buffers, const UINT* offsets) {
    requireSlots(0, count, raster::kStreamOutputSlots);
    std::array<Resource*, raster::kStreamOutputSlots> targets{};
    for (UINT slot = 0; slot < count; ++slot) {
        Resource* buffer = ownedBy(context.device(), at<Resource>(buffers, slot));
        if (!buffer) continue;
        if (!buffer->canBind(D3D11_BIND_STREAM_OUTPUT)) refuse(describeLack(D3D11_BIND_STREAM_OUTPUT), {named(buffer)});
        if (std::ranges::contains(targets, buffer)) refuse("two outputs overlap", {named(buffer)});
        require(!offsets || offsets[slot] == ~0U || offsets[slot] % 4 == 0, "an offset is a multiple of 4");
        targets[slot] = buffer;
    }
    Recorder& recorder = context.recorder();
    for (UINT slot = 0; slot < targets.size(); ++slot) {
        Resource* buffer = targets[slot];
        if (buffer) {
            claim(context, kSetStreamOutputs, {buffer}, buffer->info().bind & ~UINT{D3D11_BIND_STREAM_OUTPUT},
                  {named(buffer)});
            if (!offsets || offsets[slot] != ~0U) recorder.setFilledSize(*buffer, offsets ? offsets[slot] : 0);
        }
        recorder.setStreamOutput(slot, {buffer});
    }
}

void bindViewports(Recorder& recorder, UINT count, const D3D11_VIEWPORT* viewports, D3D_FEATURE_LEVEL level) {
    requireSlots(0, count, viewports ? raster::kViewports : 0);
    std::array<raster::Viewport, raster::kViewports> accepted;
    for (UINT i = 0; i < count; ++i) {
        raster::Viewport& viewport = accepted[i] = std::bit_cast<raster::Viewport>(viewports[i]);
        require(isWithinBounds(viewport.x, viewport.width) && isWithinBounds(viewport.y, viewport.height) &&
                    isBetween(viewport.minDepth, 0.0F, 1.0F) && isBetween(viewport.maxDepth, 0.0F, 1.0F),
                "a viewport is out of bounds");
        if (level >= D3D_FEATURE_LEVEL_11_0) continue;
        for (float* value : {&viewport.x, &viewport.y, &viewport.width, &viewport.height}) *value = std::trunc(*value);
    }
    recorder.setViewports({accepted.data(), count});
}

void bindScissors(Recorder& recorder, UINT count, const D3D11_RECT* rects) {
    requireSlots(0, count, rects ? raster::kViewports : 0);
    std::array<raster::Rect, raster::kViewports> accepted;
    for (UINT i = 0; i < count; ++i) accepted[i] = std::bit_cast<raster::Rect>(rects[i]);
    recorder.setScissors({accepted.data(), count});
}

/// Targets and unordered-access views share their slots, so what is kept loses those that the other kind takes.
void bindOutputs(Context& context, const TargetRange& targetRange, const UavRange& uavs, const char* call) {
    Recorder& recorder = context.recorder();
    const bool keepTargets = targetRange.count == D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL;
    const bool keepUavs = uavs.count == D3D11_KEEP_UNORDERED_ACCESS_VIEWS;
    DistinctOutputs outputs;
    raster::Targets targets =
        keepTargets ? recorder.state().targets : toTargets(context.device(), targetRange, outputs);
    if (!keepUavs) {
        validate(context.device(), uavs, outputs);
        for (UINT i = 0; i < uavs.count && uavs.first + i < raster::kColorTargets; ++i) {
            if (!at<View>(uavs.views, i)) continue;
            require(keepTargets || !targets.colors[uavs.first + i], "a target and a UAV have the same slot");
            targets.colors[uavs.first + i] = nullptr;
        }
    }

    const UavSlots& bound = recorder.state().graphicsUavs;
    for (UINT slot = 0; slot < shader::kUavSlots; ++slot) {
        if (!bound[slot]) continue;
        const bool stays = keepUavs ? keepTargets || slot >= targetRange.count : slot - uavs.first < uavs.count;
        if (!stays) recorder.setGraphicsUav(slot, nullptr);
    }
    const Call binding{call, D3D11_MESSAGE_ID_DEVICE_OMSETRENDERTARGETS_HAZARD};
    setTargets(context, binding, targets);
    if (!keepUavs) setUavs(context, binding, uavs, bound, &Recorder::setGraphicsUav);
}

void bindComputeUavs(Context& context, const UavRange& uavs) {
    DistinctOutputs outputs;
    validate(context.device(), uavs, outputs);
    setUavs(context, kSetComputeUavs, uavs, context.recorder().state().computeUavs, &Recorder::setComputeUav);
}

void unbindAsOutput(Recorder& recorder, const raster::Resource& resource) {
    unbindOutputs(recorder, {&resource}, kOutputBinds);
}

} // namespace weft::d3d11
