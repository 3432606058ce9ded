#include "d3d9/state_block.h"

namespace weft::d3d9 {
namespace {

using States = std::initializer_list<uint32_t>;

constexpr States kSharedStates{D3DRS_FOGDENSITY, D3DRS_FOGEND, D3DRS_FOGSTART, D3DRS_SHADEMODE};
// clang-format off
constexpr States kVertexStates{
    D3DRS_ADAPTIVETESS_W, D3DRS_ADAPTIVETESS_X, D3DRS_ADAPTIVETESS_Y, D3DRS_ADAPTIVETESS_Z, D3DRS_AMBIENT,
    D3DRS_AMBIENTMATERIALSOURCE, D3DRS_CLIPPING, D3DRS_CLIPPLANEENABLE, D3DRS_COLORVERTEX, D3DRS_CULLMODE,
    D3DRS_DIFFUSEMATERIALSOURCE, D3DRS_EMISSIVEMATERIALSOURCE, D3DRS_ENABLEADAPTIVETESSELLATION, D3DRS_FOGCOLOR,
    D3DRS_FOGENABLE, D3DRS_FOGTABLEMODE, D3DRS_FOGVERTEXMODE, D3DRS_INDEXEDVERTEXBLENDENABLE, D3DRS_LIGHTING,
    D3DRS_LOCALVIEWER, D3DRS_MAXTESSELLATIONLEVEL, D3DRS_MINTESSELLATIONLEVEL, D3DRS_MULTISAMPLEANTIALIAS,
    D3DRS_MULTISAMPLEMASK, D3DRS_NORMALDEGREE, D3DRS_NORMALIZENORMALS, D3DRS_PATCHEDGESTYLE, D3DRS_POINTSCALE_A,
    D3DRS_POINTSCALE_B, D3DRS_POINTSCALE_C, D3DRS_POINTSCALEENABLE, D3DRS_POINTSIZE, D3DRS_POINTSIZE_MAX,
    D3DRS_POINTSIZE_MIN, D3DRS_POINTSPRITEENABLE, D3DRS_POSITIONDEGREE, D3DRS_RANGEFOGENABLE, D3DRS_SPECULARENABLE,
    D3DRS_SPECULARMATERIALSOURCE, D3DRS_TWEENFACTOR, D3DRS_VERTEXBLEND, kAlphaToCoverageState};
// clang-format on

/// Every other state is of the pixel group.
bool isPixelState(uint32_t state) {
    return state != D3DRS_DEBUGMONITORTOKEN && !std::ranges::contains(kVertexStates, state);
}

} // namespace

void StateBlock::assign(void* field, const void* value, size_t size, uint64_t dirtied) {
    const auto* start = static_cast<const std::byte*>(value);
    bytes_.insert(bytes_.end(), start, start + size);
    pieces_.push_back({field, bytes_.size() - size, size, dirtied});
}

void StateBlock::includeVertexState(uint32_t floats) {
    Values& values = state_.values;
    for (const States& states : {kSharedStates, kVertexStates}) {
        for (const uint32_t state : states) keep(values.render[state], dirtiedByRenderState(state));
    }
    for (uint32_t stage = 0; stage < legacy::kTextureStages; ++stage) {
        for (const auto state : {D3DTSS_TEXCOORDINDEX, D3DTSS_TEXTURETRANSFORMFLAGS})
            keep(values.stages[stage][state], dirtiedByStageState(stage, state));
    }
    for (SamplerStates& sampler : values.samplers) keep(sampler[D3DSAMP_DMAPOFFSET], 0);
    for (Stream& stream : values.streams) keep(stream.frequency, kDirtyLayout);
    for (const auto& [index, light] : state_.lights()) lights_[index] = {light.parameters, light.enabled};
    assign(values.vertexFloats.data(), values.vertexFloats.data(), floats * sizeof(Vector), kDirtyVertexFloats);
    keep(values.vertexFlow, kDirtyVertexFlow);
    keep(values.patchSegments, 0);
    keepObject(kDeclarationSlot);
    keepObject(kVertexShaderSlot);
}

void StateBlock::includePixelState() {
    Values& values = state_.values;
    for (uint32_t state = D3DRS_ZENABLE; state <= D3DRS_BLENDOPALPHA; ++state) {
        if (isPixelState(state)) keep(values.render[state], dirtiedByRenderState(state));
    }
    for (uint32_t stage = 0; stage < legacy::kTextureStages; ++stage)
        keep(values.stages[stage],
             kDirtyVertexProgram | kDirtyPixelProgram | kDirtyPixelParameters | kDirtyTexture << stage);
    for (uint32_t slot = 0; slot < kSamplers; ++slot) {
        DWORD* states = values.samplers[slot].data();
        assign(states, states, D3DSAMP_DMAPOFFSET * sizeof(DWORD), dirtiedBySampler(slot));
    }
    keep(values.pixelFloats, kDirtyPixelFloats);
    keep(values.pixelFlow, kDirtyPixelFlow);
    keepObject(kPixelShaderSlot);
}

void StateBlock::includeTheRest() {
    Values& values = state_.values;
    for (Stream& stream : values.streams) {
        keep(stream.stride, kDirtyStreams);
        keep(stream.offset, kDirtyStreams);
        pieces_.back().frozen = true; // As on Windows.
    }
    keep(values.viewport, kDirtiedByViewport);
    keep(values.scissor, kDirtyViewport);
    keep(values.material, kDirtyObject);
    keep(values.clipPlanes, kDirtyVertexParameters);
    keep(values.view, kDirtiedByView);
    keep(values.projection, kDirtiedByProjection);
    keep(values.textureMatrices, kDirtyVertexParameters);
    keep(values.worlds, kDirtiedByWorld);
    for (uint32_t slot = 0; slot <= kIndicesSlot; ++slot) keepObject(slot);
}

void StateBlock::include(D3DSTATEBLOCKTYPE type, uint32_t vertexFloats) {
    ensure(type >= D3DSBT_ALL && type <= D3DSBT_VERTEXSTATE, "the type is unknown");
    if (type != D3DSBT_PIXELSTATE) includeVertexState(vertexFloats);
    if (type != D3DSBT_VERTEXSTATE) includePixelState();
    if (type == D3DSBT_ALL) includeTheRest();
}

HRESULT StateBlock::Capture() {
    return backend().call([&] {
        ensure(!recording_, "a state block is being recorded");
        for (const Piece& piece : pieces_) {
            if (!piece.frozen) std::memcpy(bytes_.data() + piece.start, piece.field, piece.size);
        }
        for (auto& [slot, object] : objects_) object = state_.object(slot);
        for (auto& [index, saved] : lights_) {
            const auto found = state_.lights().find(index);
            const Light light = found == state_.lights().end() ? Light{} : found->second;
            if (saved.parameters) saved.parameters = light.parameters;
            if (saved.enabled) saved.enabled = light.enabled;
        }
    });
}

HRESULT StateBlock::Apply() {
    return backend().call([&] {
        ensure(!recording_, "a state block is being recorded");
        for (const Piece& piece : pieces_)
            state_.assign(piece.field, bytes_.data() + piece.start, piece.size, piece.dirtied);
        for (const auto& [slot, object] : objects_) {
            if (object || slot != kDeclarationSlot) state_.bind(slot, object.get());
        }
        for (const auto& [index, saved] : lights_) {
            if (saved.parameters) state_.setLight(index, *saved.parameters);
            if (saved.enabled) state_.enableLight(index, *saved.enabled);
        }
    });
}

} // namespace weft::d3d9
