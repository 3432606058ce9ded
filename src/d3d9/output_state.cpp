#include "d3d9/output_state.h"

#include <cmath>

namespace weft::d3d9 {
namespace {

using raster::Blend;

/// Direct3D 9 and the renderer number these alike. A value that is out of range acts as `fallback`.
template <class Enum>
Enum decode(DWORD value, Enum last, Enum fallback) {
    return value >= 1 && value <= static_cast<DWORD>(last) ? static_cast<Enum>(value) : fallback;
}

raster::Compare toCompare(DWORD value) { return decode(value, raster::Compare::Always, raster::Compare::Never); }

Blend toFactor(DWORD value, bool forAlpha, bool targetIsOpaque) {
    if (value == D3DBLEND_BOTHSRCALPHA) return Blend::SourceAlpha;
    if (value == D3DBLEND_BOTHINVSRCALPHA) return Blend::InverseSourceAlpha;
    Blend factor = decode(value, Blend::InverseFactor, Blend::Zero);
    if (forAlpha) {
        if (factor == Blend::SourceColor || factor == Blend::InverseSourceColor) factor = static_cast<Blend>(value + 2);
        if (factor == Blend::TargetColor || factor == Blend::InverseTargetColor) factor = static_cast<Blend>(value - 2);
        if (factor == Blend::SourceAlphaSaturated) return Blend::One;
    }
    if (!targetIsOpaque) return factor;
    if (factor == Blend::TargetAlpha) return Blend::One;
    return factor == Blend::InverseTargetAlpha || factor == Blend::SourceAlphaSaturated ? Blend::Zero : factor;
}

raster::BlendEquation toEquation(DWORD source, DWORD target, DWORD op, bool forAlpha, bool targetIsOpaque) {
    if (source == D3DBLEND_BOTHSRCALPHA) target = D3DBLEND_INVSRCALPHA;
    if (source == D3DBLEND_BOTHINVSRCALPHA) target = D3DBLEND_SRCALPHA;
    return {toFactor(source, forAlpha, targetIsOpaque), toFactor(target, forAlpha, targetIsOpaque),
            decode(op, raster::BlendOp::Max, raster::BlendOp::Add)};
}

raster::StencilFace toFace(const DWORD* states) {
    const auto op = [](DWORD value) { return decode(value, raster::StencilOp::Decrement, raster::StencilOp::Keep); };
    return {op(states[0]), op(states[1]), op(states[2]), toCompare(states[3])};
}

} // namespace

bool usesAlphaToCoverage(const State& state) {
    const auto& render = state.values.render;
    return (render[kAlphaToCoverageState] ||
            (render[D3DRS_ADAPTIVETESS_Y] == fourCc("ATOC") && render[D3DRS_ALPHATESTENABLE])) &&
           state.targets[0]->image().samples() > 1;
}

raster::BlendBinding StateObjects::blend() {
    const auto& render = state_.values.render;
    BlendKey key{.alphaToCoverage = usesAlphaToCoverage(state_)};
    for (uint32_t i = 0; i < kRenderTargets; ++i) {
        if (!state_.targets[i]) continue;
        raster::TargetBlend& target = key.targets[i];
        target.writeMask = writeMask(state_, i);
        if (!render[D3DRS_ALPHABLENDENABLE]) continue;
        const bool opaque = state_.targets[i]->image().format().swizzle == legacy::Swizzle::Rgb1;
        target.color =
            toEquation(render[D3DRS_SRCBLEND], render[D3DRS_DESTBLEND], render[D3DRS_BLENDOP], false, opaque);
        target.alpha =
            render[D3DRS_SEPARATEALPHABLENDENABLE]
                ? toEquation(render[D3DRS_SRCBLENDALPHA], render[D3DRS_DESTBLENDALPHA], render[D3DRS_BLENDOPALPHA],
                             true, opaque)
                : toEquation(render[D3DRS_SRCBLEND], render[D3DRS_DESTBLEND], render[D3DRS_BLENDOP], true, opaque);
    }
    const Ref<raster::BlendState>& object = blends_.get(key, [&] {
        raster::BlendDesc desc{.alphaToCoverage = key.alphaToCoverage};
        std::ranges::copy(key.targets, desc.targets.begin());
        return makeRef<raster::BlendState>(desc);
    });
    const bool maskable = state_.targets[0]->image().desc().multisample > D3DMULTISAMPLE_NONMASKABLE;
    return {object.get(), toVector(render[D3DRS_BLENDFACTOR]),
            maskable ? static_cast<uint32_t>(render[D3DRS_MULTISAMPLEMASK]) : ~0U};
}

raster::DepthStencilBinding StateObjects::depthStencil() {
    const auto& render = state_.values.render;
    const bool tests = render[D3DRS_ZENABLE] && state_.depthStencil;
    raster::DepthStencilDesc desc{tests ? toCompare(render[D3DRS_ZFUNC]) : raster::Compare::Always,
                                  tests && render[D3DRS_ZWRITEENABLE]};
    uint32_t reference = 0;
    if (render[D3DRS_STENCILENABLE] && state_.depthStencil && state_.depthStencil->image().format().hasStencil()) {
        desc.stencilReadMask = static_cast<uint8_t>(render[D3DRS_STENCILMASK]);
        desc.stencilWriteMask = static_cast<uint8_t>(render[D3DRS_STENCILWRITEMASK]);
        desc.front = toFace(&render[D3DRS_STENCILFAIL]);
        desc.back = render[D3DRS_TWOSIDEDSTENCILMODE] ? toFace(&render[D3DRS_CCW_STENCILFAIL]) : desc.front;
        reference = render[D3DRS_STENCILREF] & 0xff;
    }
    return {depthStencils_.get(desc, [&] { return makeRef<raster::DepthStencilState>(desc); }).get(), reference};
}

raster::RasterizerState* StateObjects::rasterizer(bool pretransformed, bool widePoints) {
    const Values& values = state_.values;
    const auto& render = values.render;
    raster::RasterizerDesc desc{
        .cull =
            widePoints ? raster::Cull::None : decode(render[D3DRS_CULLMODE], raster::Cull::Back, raster::Cull::None),
        .wireframe = !widePoints && render[D3DRS_FILLMODE] == D3DFILL_WIREFRAME,
        .depthClip = !pretransformed || (render[D3DRS_ZENABLE] && state_.depthStencil),
        .scissor = true,
        .multisample = render[D3DRS_MULTISAMPLEANTIALIAS] && state_.targets[0]->image().samples() > 1,
        .slopeScaledDepthBias = values.real(D3DRS_SLOPESCALEDEPTHBIAS)};
    desc.antialiasedLines = render[D3DRS_ANTIALIASEDLINEENABLE] && state_.targets[0]->image().samples() == 1;
    if (const float bias = values.real(D3DRS_DEPTHBIAS); bias != 0 && state_.depthStencil && !std::isnan(bias)) {
        // The renderer counts in steps of the format. Those of a float are 2^-24 from a half to one.
        const uint32_t bits = format::info(state_.depthStencil->image().format().stored).channels[0].bits;
        desc.depthBias = std::lround(std::clamp(bias, -2.0F, 2.0F) * static_cast<float>(1U << std::min(bits, 24U)));
    }
    const uint32_t switches = static_cast<uint32_t>(desc.cull) | desc.wireframe << 2 | desc.depthClip << 3 |
                              desc.multisample << 4 | desc.antialiasedLines << 5;
    return rasterizers_
        .get(
            {switches, static_cast<uint32_t>(desc.depthBias), static_cast<uint32_t>(render[D3DRS_SLOPESCALEDEPTHBIAS])},
            [&] { return makeRef<raster::RasterizerState>(desc); })
        .get();
}

raster::Sampler* StateObjects::sampler(uint32_t slot) {
    const SamplerStates& states = state_.values.samplers[slot];
    const auto make = [&] {
        const auto address = [&](size_t state) {
            return decode(states[state], raster::Address::MirrorOnce, raster::Address::Wrap);
        };
        const bool anisotropic = states[D3DSAMP_MINFILTER] == D3DTEXF_ANISOTROPIC;
        const float bias = std::bit_cast<float>(states[D3DSAMP_MIPMAPLODBIAS]);
        const bool isSwitch =
            states[D3DSAMP_MIPMAPLODBIAS] == fourCc("GET4") || states[D3DSAMP_MIPMAPLODBIAS] == fourCc("GET1");
        return makeRef<raster::Sampler>(raster::SamplerDesc{
            .minLinear = states[D3DSAMP_MINFILTER] > D3DTEXF_POINT,
            .magLinear = states[D3DSAMP_MAGFILTER] > D3DTEXF_POINT,
            .mipLinear = states[D3DSAMP_MIPFILTER] > D3DTEXF_POINT,
            .maxAnisotropy = static_cast<uint8_t>(
                anisotropic ? std::clamp<DWORD>(states[D3DSAMP_MAXANISOTROPY], 1, kMaxAnisotropy) : 1),
            .address = {address(D3DSAMP_ADDRESSU), address(D3DSAMP_ADDRESSV), address(D3DSAMP_ADDRESSW)},
            .compare = raster::Compare::LessEqual,
            .lodBias = isSwitch || std::isnan(bias) ? 0 : std::clamp(bias, -16.0F, 16.0F),
            .border = toVector(states[D3DSAMP_BORDERCOLOR])});
    };
    return samplers_.get(states, make).get();
}

} // namespace weft::d3d9
