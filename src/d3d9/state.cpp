#include "d3d9/state.h"

namespace weft::d3d9 {
namespace {

constexpr DWORD kOne = std::bit_cast<DWORD>(1.0F);
constexpr Matrix kIdentity{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
constexpr uint64_t kBothPrograms = kDirtyVertexProgram | kDirtyPixelProgram;

constexpr std::array<uint64_t, kRenderStates> kDirtiedByRenderState = [] {
    std::array<uint64_t, kRenderStates> table{};
    const auto add = [&](uint64_t dirtied, std::initializer_list<uint32_t> states) {
        for (const uint32_t state : states) table[state] |= dirtied;
    };
    add(kDirtyBlend,
        {D3DRS_ALPHABLENDENABLE, D3DRS_SRCBLEND, D3DRS_DESTBLEND, D3DRS_BLENDOP, D3DRS_SEPARATEALPHABLENDENABLE,
         D3DRS_SRCBLENDALPHA, D3DRS_DESTBLENDALPHA, D3DRS_BLENDOPALPHA, D3DRS_BLENDFACTOR, D3DRS_COLORWRITEENABLE,
         D3DRS_COLORWRITEENABLE1, D3DRS_COLORWRITEENABLE2, D3DRS_COLORWRITEENABLE3, D3DRS_MULTISAMPLEMASK,
         D3DRS_ALPHATESTENABLE, D3DRS_ADAPTIVETESS_Y, kAlphaToCoverageState});
    add(kDirtyDepthStencil,
        {D3DRS_ZENABLE, D3DRS_ZWRITEENABLE, D3DRS_ZFUNC, D3DRS_STENCILENABLE, D3DRS_STENCILFAIL, D3DRS_STENCILZFAIL,
         D3DRS_STENCILPASS, D3DRS_STENCILFUNC, D3DRS_STENCILREF, D3DRS_STENCILMASK, D3DRS_STENCILWRITEMASK,
         D3DRS_TWOSIDEDSTENCILMODE, D3DRS_CCW_STENCILFAIL, D3DRS_CCW_STENCILZFAIL, D3DRS_CCW_STENCILPASS,
         D3DRS_CCW_STENCILFUNC});
    add(kDirtyRasterizer, {D3DRS_ZENABLE, D3DRS_FILLMODE, D3DRS_CULLMODE, D3DRS_DEPTHBIAS, D3DRS_SLOPESCALEDEPTHBIAS,
                           D3DRS_MULTISAMPLEANTIALIAS, D3DRS_ANTIALIASEDLINEENABLE});
    add(kDirtyTargets, {D3DRS_SRGBWRITEENABLE, D3DRS_ZENABLE, D3DRS_STENCILENABLE});
    add(kDirtyViewport, {D3DRS_SCISSORTESTENABLE});
    add(kDirtyVertexProgram,
        {D3DRS_LIGHTING, D3DRS_COLORVERTEX, D3DRS_LOCALVIEWER, D3DRS_NORMALIZENORMALS, D3DRS_DIFFUSEMATERIALSOURCE,
         D3DRS_AMBIENTMATERIALSOURCE, D3DRS_SPECULARMATERIALSOURCE, D3DRS_EMISSIVEMATERIALSOURCE, D3DRS_VERTEXBLEND,
         D3DRS_INDEXEDVERTEXBLENDENABLE, D3DRS_CLIPPLANEENABLE, D3DRS_CLIPPING, D3DRS_POINTSCALEENABLE,
         D3DRS_FOGVERTEXMODE, D3DRS_RANGEFOGENABLE});
    add(kDirtyVertexProgram,
        {D3DRS_WRAP0, D3DRS_WRAP1, D3DRS_WRAP2, D3DRS_WRAP3, D3DRS_WRAP4, D3DRS_WRAP5, D3DRS_WRAP6, D3DRS_WRAP7});
    add(kDirtyPixelProgram,
        {D3DRS_SHADEMODE, D3DRS_ALPHATESTENABLE, D3DRS_ALPHAFUNC, D3DRS_ADAPTIVETESS_Y, kAlphaToCoverageState});
    add(kBothPrograms, {D3DRS_SPECULARENABLE, D3DRS_FOGENABLE, D3DRS_FOGTABLEMODE});
    add(kDirtyVertexParameters,
        {D3DRS_FOGSTART, D3DRS_FOGEND, D3DRS_FOGDENSITY, D3DRS_POINTSIZE, D3DRS_POINTSIZE_MIN, D3DRS_POINTSIZE_MAX,
         D3DRS_POINTSCALE_A, D3DRS_POINTSCALE_B, D3DRS_POINTSCALE_C, D3DRS_TWEENFACTOR, D3DRS_CLIPPLANEENABLE});
    add(kDirtyPixelParameters,
        {D3DRS_FOGSTART, D3DRS_FOGEND, D3DRS_FOGDENSITY, D3DRS_FOGCOLOR, D3DRS_ALPHAREF, D3DRS_TEXTUREFACTOR});
    add(kDirtyPalette, {D3DRS_VERTEXBLEND, D3DRS_INDEXEDVERTEXBLENDENABLE});
    add(kDirtyLights, {D3DRS_AMBIENT});
    return table;
}();

void setRenderDefaults(std::array<DWORD, kRenderStates>& render) {
    const auto set = [&](DWORD value, std::initializer_list<uint32_t> states) {
        for (const uint32_t state : states) render[state] = value;
    };
    set(TRUE, {D3DRS_ZWRITEENABLE, D3DRS_LASTPIXEL, D3DRS_CLIPPING, D3DRS_LIGHTING, D3DRS_COLORVERTEX,
               D3DRS_LOCALVIEWER, D3DRS_MULTISAMPLEANTIALIAS});
    set(kOne, {D3DRS_FOGEND, D3DRS_FOGDENSITY, D3DRS_POINTSIZE, D3DRS_POINTSIZE_MIN, D3DRS_POINTSCALE_A,
               D3DRS_MINTESSELLATIONLEVEL, D3DRS_MAXTESSELLATIONLEVEL, D3DRS_ADAPTIVETESS_Z});
    set(~DWORD{0},
        {D3DRS_STENCILMASK, D3DRS_STENCILWRITEMASK, D3DRS_TEXTUREFACTOR, D3DRS_MULTISAMPLEMASK, D3DRS_BLENDFACTOR});
    set(0xf, {D3DRS_COLORWRITEENABLE, D3DRS_COLORWRITEENABLE1, D3DRS_COLORWRITEENABLE2, D3DRS_COLORWRITEENABLE3});
    set(D3DSTENCILOP_KEEP, {D3DRS_STENCILFAIL, D3DRS_STENCILZFAIL, D3DRS_STENCILPASS, D3DRS_CCW_STENCILFAIL,
                            D3DRS_CCW_STENCILZFAIL, D3DRS_CCW_STENCILPASS});
    set(D3DCMP_ALWAYS, {D3DRS_ALPHAFUNC, D3DRS_STENCILFUNC, D3DRS_CCW_STENCILFUNC});
    set(D3DBLEND_ONE, {D3DRS_SRCBLEND, D3DRS_SRCBLENDALPHA});
    set(D3DBLEND_ZERO, {D3DRS_DESTBLEND, D3DRS_DESTBLENDALPHA});
    set(D3DBLENDOP_ADD, {D3DRS_BLENDOP, D3DRS_BLENDOPALPHA});
    render[D3DRS_FILLMODE] = D3DFILL_SOLID;
    render[D3DRS_SHADEMODE] = D3DSHADE_GOURAUD;
    render[D3DRS_CULLMODE] = D3DCULL_CCW;
    render[D3DRS_ZFUNC] = D3DCMP_LESSEQUAL;
    render[D3DRS_DIFFUSEMATERIALSOURCE] = D3DMCS_COLOR1;
    render[D3DRS_SPECULARMATERIALSOURCE] = D3DMCS_COLOR2;
    render[D3DRS_POINTSIZE_MAX] = std::bit_cast<DWORD>(kMaxPointSize);
    render[D3DRS_POSITIONDEGREE] = D3DDEGREE_CUBIC;
    render[D3DRS_NORMALDEGREE] = D3DDEGREE_LINEAR;
}

} // namespace

Values::Values() : view(kIdentity), projection(kIdentity) {
    setRenderDefaults(render);
    textureMatrices.fill(kIdentity);
    worlds.fill(kIdentity);
    for (DWORD i = 0; i < stages.size(); ++i) {
        StageStates& stage = stages[i];
        stage[D3DTSS_COLOROP] = i == 0 ? D3DTOP_MODULATE : D3DTOP_DISABLE;
        stage[D3DTSS_ALPHAOP] = i == 0 ? D3DTOP_SELECTARG1 : D3DTOP_DISABLE;
        stage[D3DTSS_COLORARG1] = stage[D3DTSS_ALPHAARG1] = D3DTA_TEXTURE;
        for (const auto state :
             {D3DTSS_COLORARG0, D3DTSS_COLORARG2, D3DTSS_ALPHAARG0, D3DTSS_ALPHAARG2, D3DTSS_RESULTARG})
            stage[state] = D3DTA_CURRENT;
        stage[D3DTSS_TEXCOORDINDEX] = i;
    }
    for (SamplerStates& sampler : samplers) {
        sampler[D3DSAMP_ADDRESSU] = sampler[D3DSAMP_ADDRESSV] = sampler[D3DSAMP_ADDRESSW] = D3DTADDRESS_WRAP;
        sampler[D3DSAMP_MAGFILTER] = sampler[D3DSAMP_MINFILTER] = D3DTEXF_POINT;
        sampler[D3DSAMP_MAXANISOTROPY] = 1;
    }
}

uint64_t dirtiedByRenderState(uint32_t state) { return kDirtiedByRenderState[state]; }

uint64_t dirtiedByStageState(uint32_t stage, uint32_t state) {
    if (state == D3DTSS_TEXCOORDINDEX) return kDirtyVertexProgram;
    if (state == D3DTSS_TEXTURETRANSFORMFLAGS) return kDirtyVertexProgram | kDirtyTexture << stage;
    const bool isNumber = (state >= D3DTSS_BUMPENVMAT00 && state <= D3DTSS_BUMPENVLOFFSET) || state == D3DTSS_CONSTANT;
    return isNumber ? kDirtyPixelParameters : kDirtyPixelProgram;
}

void State::reset() {
    std::construct_at(&values);
    objects_ = {};
    targets = {};
    depthStencil = {};
    enabledLights_.clear();
    lights_.clear();
    dirty_ = kDirtyEverything;
}

void State::replace(uint32_t slot, RefCounted* object) {
    objects_[slot] = object;
    if (slot < kFirstStreamSlot)
        dirty_ |= kDirtyTexture << slot;
    else if (slot < kIndicesSlot)
        dirty_ |= kDirtyStreams;
    else if (slot == kIndicesSlot)
        dirty_ |= kDirtyIndices;
    else if (slot == kDeclarationSlot)
        dirty_ |= kDirtyLayout | kDirtyStreams | kDirtyVertexProgram;
    else if (slot == kVertexShaderSlot)
        dirty_ |= kDirtyVertexProgram | kDirtyVertexFloats;
    else
        dirty_ |= kDirtyPixelProgram | kDirtyPixelFloats;
}

void State::setLight(DWORD index, const D3DLIGHT9& parameters) {
    Light& light = lights_[index];
    if (light.enabled) {
        if (light.parameters.Type != parameters.Type) dirty_ |= kDirtyVertexProgram;
        assign(&light.parameters, &parameters, sizeof(parameters), kDirtyLights);
    }
    light.parameters = parameters;
}

void State::enableLight(DWORD index, bool enabled) {
    Light& light = lights_[index];
    if (light.enabled == enabled) return;
    if (enabled)
        enabledLights_.push_back(&light);
    else
        std::erase(enabledLights_, &light);
    light.enabled = enabled;
    dirty_ |= kDirtyLights | kDirtyVertexProgram;
}

Rect State::drawnArea() const {
    const D3DVIEWPORT9& port = values.viewport;
    const auto side = [](uint64_t value) { return static_cast<int32_t>(std::min<uint64_t>(value, INT32_MAX)); };
    const Rect area{side(port.X), side(port.Y), side(uint64_t{port.X} + port.Width),
                    side(uint64_t{port.Y} + port.Height)};
    return values.render[D3DRS_SCISSORTESTENABLE] ? intersection(area, toRect(values.scissor)) : area;
}

} // namespace weft::d3d9
