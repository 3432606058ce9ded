#include "d3d9/program_keys.h"

#include "d3d9/matrix.h"
#include "d3d9/output_state.h"

namespace weft::d3d9 {
namespace {

using legacy::FixedPixelKey;
using legacy::FixedVertexKey;
using legacy::Fog;
using legacy::SamplerKey;

Fog toFog(DWORD mode) { return mode <= D3DFOG_LINEAR ? static_cast<Fog>(mode) : Fog::None; }

FixedVertexKey::Coordinates coordinatesOf(const StageStates& stage) {
    const DWORD generation = stage[D3DTSS_TEXCOORDINDEX] >> 16;
    const DWORD count = stage[D3DTSS_TEXTURETRANSFORMFLAGS] & ~DWORD{D3DTTFF_PROJECTED};
    return {static_cast<uint8_t>(stage[D3DTSS_TEXCOORDINDEX] & 7),
            generation <= FixedVertexKey::SphereMap ? static_cast<FixedVertexKey::Generation>(generation)
                                                    : FixedVertexKey::Passed,
            static_cast<uint8_t>(count >= D3DTTFF_COUNT2 && count <= D3DTTFF_COUNT4 ? count : 0),
            (stage[D3DTSS_TEXTURETRANSFORMFLAGS] & D3DTTFF_PROJECTED) != 0};
}

void addLighting(FixedVertexKey& key, const State& state) {
    const auto& render = state.values.render;
    key.lighting = true;
    key.specular = render[D3DRS_SPECULARENABLE];
    std::ranges::transform(state.activeLights(), key.lights.begin(), [](const Light* light) {
        return static_cast<FixedVertexKey::Light>(light->parameters.Type);
    });
    if (!render[D3DRS_COLORVERTEX]) return;
    constexpr std::array kSources{D3DRS_DIFFUSEMATERIALSOURCE, D3DRS_AMBIENTMATERIALSOURCE,
                                  D3DRS_SPECULARMATERIALSOURCE, D3DRS_EMISSIVEMATERIALSOURCE};
    std::ranges::transform(kSources, key.colorSources.begin(), [&](D3DRENDERSTATETYPE source) {
        return render[source] <= D3DMCS_COLOR2 ? static_cast<FixedVertexKey::ColorSource>(render[source])
                                               : FixedVertexKey::Material;
    });
}

FixedPixelKey::Operation operationOf(DWORD op, const std::array<DWORD, 3>& arguments, bool hasTexture) {
    const auto argument = [&](size_t i) { return static_cast<uint8_t>(arguments[i] & 0x3f); };
    const auto known =
        op >= D3DTOP_DISABLE && op <= D3DTOP_LERP ? static_cast<legacy::StageOp>(op) : legacy::StageOp::Disable;
    return legacy::simplified({known, {argument(0), argument(1), argument(2)}}, hasTexture);
}

} // namespace

SamplerKey samplerKey(const State& state, uint32_t slot) {
    const Image* image = state.texture(slot);
    if (!image || image->format().stored == format::Format::UNKNOWN) return {};
    const Format& format = image->format();
    const D3DRESOURCETYPE type = image->desc().type;
    SamplerKey key{type == D3DRTYPE_TEXTURE       ? shader::Dimension::Texture2D
                   : type == D3DRTYPE_CUBETEXTURE ? shader::Dimension::Cube
                                                  : shader::Dimension::Texture3D,
                   format.swizzle};
    key.projected =
        slot < legacy::kTextureStages && (state.values.stages[slot][D3DTSS_TEXTURETRANSFORMFLAGS] & D3DTTFF_PROJECTED);
    if (format.has(Format::kShadow)) {
        key.mode = type == D3DRTYPE_TEXTURE ? SamplerKey::Compare : SamplerKey::Filter;
    } else if (state.values.samplers[slot][kFetch4State] && type == D3DRTYPE_TEXTURE && !format.isCompressed() &&
               format::info(format.sampled(false)).channels[1].bits == 0) {
        key.mode = format.name == D3DFMT_A8 ? SamplerKey::FetchAlpha : SamplerKey::FetchRed;
    } else if ((state.values.samplers[slot][D3DSAMP_SRGBTEXTURE] & 1) && format.needsSrgbInShader()) {
        key.mode = SamplerKey::FilterSrgb;
    }
    return key;
}

legacy::Wraps wrapsOf(const State& state) {
    legacy::Wraps wraps{};
    for (uint32_t i = 0; i < wraps.size(); ++i) {
        const uint32_t set = state.vertexShader() ? i : state.values.stages[i][D3DTSS_TEXCOORDINDEX] & 7;
        wraps[i] = state.values.render[D3DRS_WRAP0 + set] & 0xf;
    }
    return wraps;
}

FixedVertexKey fixedVertexKey(const State& state, bool widePoints) {
    const auto& render = state.values.render;
    FixedVertexKey key;
    std::ranges::transform(state.values.stages, key.coordinates.begin(), coordinatesOf);
    if (state.declaration()->isPretransformed()) return key;

    if (render[D3DRS_LIGHTING]) addLighting(key, state);
    key.localViewer = render[D3DRS_LOCALVIEWER];
    key.normalizes = render[D3DRS_NORMALIZENORMALS];
    key.scalesPoints = widePoints && render[D3DRS_POINTSCALEENABLE];
    const DWORD blend = render[D3DRS_VERTEXBLEND];
    key.tweens = blend == D3DVBF_TWEENING;
    if (blend == D3DVBF_0WEIGHTS || (blend >= D3DVBF_1WEIGHTS && blend <= D3DVBF_3WEIGHTS)) {
        key.blendedMatrices = static_cast<uint8_t>(blend + 1);
        key.indexedBlend = render[D3DRS_INDEXEDVERTEXBLENDENABLE];
    }
    if (render[D3DRS_FOGENABLE] && toFog(render[D3DRS_FOGTABLEMODE]) == Fog::None) {
        key.fog = toFog(render[D3DRS_FOGVERTEXMODE]);
        key.rangeFog = render[D3DRS_RANGEFOGENABLE];
    }
    return key;
}

FixedPixelKey fixedPixelKey(const State& state, const SamplerKeys& samplers) {
    FixedPixelKey key{.addsSpecular = state.values.render[D3DRS_SPECULARENABLE] != 0};
    for (uint32_t i = 0; i < legacy::kTextureStages && state.values.stages[i][D3DTSS_COLOROP] != D3DTOP_DISABLE; ++i) {
        const StageStates& stage = state.values.stages[i];
        const bool hasTexture = samplers[i].dimension != shader::Dimension::Unknown;
        key.stages[i] = {
            operationOf(stage[D3DTSS_COLOROP],
                        {stage[D3DTSS_COLORARG0], stage[D3DTSS_COLORARG1], stage[D3DTSS_COLORARG2]}, hasTexture),
            operationOf(stage[D3DTSS_ALPHAOP],
                        {stage[D3DTSS_ALPHAARG0], stage[D3DTSS_ALPHAARG1], stage[D3DTSS_ALPHAARG2]}, hasTexture),
            stage[D3DTSS_RESULTARG] == D3DTA_TEMP};
    }
    return key;
}

legacy::PixelKey pixelKey(const State& state, const SamplerKeys& samplers, uint32_t used, const legacy::Wraps& wraps,
                          bool sprites) {
    const auto& render = state.values.render;
    const PixelShader* shader = state.pixelShader();
    const bool projects = !sprites && (!shader || (shader->parsed().major == 1 && shader->parsed().minor < 4));
    legacy::PixelKey key{.wraps = wraps, .flat = render[D3DRS_SHADEMODE] == D3DSHADE_FLAT};
    forEachBit(used, [&](uint32_t slot) {
        key.samplers[slot] = samplers[slot];
        key.samplers[slot].projected &= projects;
    });
    if (render[D3DRS_ALPHATESTENABLE] && !usesAlphaToCoverage(state))
        key.alphaTest =
            static_cast<legacy::Comparison>(std::clamp<DWORD>(render[D3DRS_ALPHAFUNC], D3DCMP_NEVER, D3DCMP_ALWAYS));
    if (render[D3DRS_FOGENABLE] && (!shader || shader->parsed().major < 3)) {
        const Fog table = toFog(render[D3DRS_FOGTABLEMODE]);
        key.fog = table == Fog::None ? Fog::FromVertex : table;
        key.fogUsesW = table != Fog::None && !isAffine(state.values.projection);
    }
    return key;
}

legacy::VertexKey::Points pointStyle(const State& state, const VertexShader* vertexShader) {
    const Values& values = state.values;
    if (values.render[D3DRS_POINTSPRITEENABLE]) return legacy::VertexKey::Sprites;
    const bool varies = vertexShader ? vertexShader->parsed().writesPointSize
                                     : state.declaration()->hasPointSize() || values.render[D3DRS_POINTSCALEENABLE];
    const float size = std::min(std::max(values.real(D3DRS_POINTSIZE), values.real(D3DRS_POINTSIZE_MIN)),
                                values.real(D3DRS_POINTSIZE_MAX));
    return varies || size != 1 ? legacy::VertexKey::Wide : legacy::VertexKey::Plain;
}

} // namespace weft::d3d9
