#include "d3d11/states.h"

#include "d3d11/d3d10_interfaces.h"
#include "raster/sample_pattern.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace weft::d3d11 {
namespace {

constexpr size_t kMaxObjectsOfAKind = D3D11_REQ_SAMPLER_OBJECT_COUNT_PER_DEVICE;
constexpr D3D11_DEPTH_STENCILOP_DESC kDefaultFace{D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_KEEP,
                                                  D3D11_COMPARISON_ALWAYS};
constexpr UINT kAnisotropic = D3D11_ANISOTROPIC_FILTERING_BIT;
constexpr UINT kComparing = D3D11_FILTER_COMPARISON_MIN_MAG_MIP_POINT;

/// Each version of the rasterizer's description starts with the one before.
template <class To, class From>
To withCommonStart(const From& from) {
    To to{};
    std::memcpy(&to, &from, std::min(sizeof(To), sizeof(From)));
    return to;
}

template <class To, class From>
To convertBlend(const From& from) {
    To to{from.AlphaToCoverageEnable, from.IndependentBlendEnable};
    for (size_t i = 0; i < raster::kColorTargets; ++i) {
        const auto& source = from.RenderTarget[i];
        to.RenderTarget[i] = {.BlendEnable = source.BlendEnable,
                              .SrcBlend = source.SrcBlend,
                              .DestBlend = source.DestBlend,
                              .BlendOp = source.BlendOp,
                              .SrcBlendAlpha = source.SrcBlendAlpha,
                              .DestBlendAlpha = source.DestBlendAlpha,
                              .BlendOpAlpha = source.BlendOpAlpha,
                              .RenderTargetWriteMask = source.RenderTargetWriteMask};
    }
    return to;
}

// The keys of the cache leave out the descriptions' padding.

template <class... Fields>
std::string bytesOf(const Fields&... fields) {
    std::string bytes;
    (bytes.append(reinterpret_cast<const char*>(&fields), sizeof(fields)), ...);
    return bytes;
}

std::string keyOf(const D3D11_SAMPLER_DESC& desc) { return bytesOf(desc); }
std::string keyOf(const D3D11_RASTERIZER_DESC2& desc) { return bytesOf(desc); }
std::string keyOf(const D3D11_DEPTH_STENCIL_DESC& desc) {
    return bytesOf(desc.DepthEnable, desc.DepthWriteMask, desc.DepthFunc, desc.StencilEnable, desc.StencilReadMask,
                   desc.StencilWriteMask, desc.FrontFace, desc.BackFace);
}
std::string keyOf(const D3D11_BLEND_DESC1& desc) {
    std::string key = bytesOf(desc.AlphaToCoverageEnable, desc.IndependentBlendEnable);
    for (const auto& target : desc.RenderTarget)
        key.append(bytesOf(target), 0, offsetof(D3D11_RENDER_TARGET_BLEND_DESC1, RenderTargetWriteMask) + 1);
    return key;
}

void makeBoolean(BOOL& value) { value = value != FALSE; }

void requireComparison(D3D11_COMPARISON_FUNC function) {
    require(isBetween(function, D3D11_COMPARISON_NEVER, D3D11_COMPARISON_ALWAYS), "a comparison is unknown");
}

bool readsColor(D3D11_BLEND factor) {
    return factor == D3D11_BLEND_SRC_COLOR || factor == D3D11_BLEND_INV_SRC_COLOR || factor == D3D11_BLEND_DEST_COLOR ||
           factor == D3D11_BLEND_INV_DEST_COLOR || factor == D3D11_BLEND_SRC1_COLOR ||
           factor == D3D11_BLEND_INV_SRC1_COLOR;
}

void normalize(D3D11_RENDER_TARGET_BLEND_DESC1& target) {
    makeBoolean(target.BlendEnable);
    makeBoolean(target.LogicOpEnable);
    require(target.RenderTargetWriteMask <= D3D11_COLOR_WRITE_ENABLE_ALL, "a write mask has four bits");
    require(!target.BlendEnable || !target.LogicOpEnable, "blending and a logic operation exclude each other");
    if (!target.LogicOpEnable) target.LogicOp = D3D11_LOGIC_OP_NOOP;
    require(isBetween(target.LogicOp, D3D11_LOGIC_OP_CLEAR, D3D11_LOGIC_OP_OR_INVERTED),
            "a logic operation is unknown");
    if (!target.BlendEnable) {
        target.SrcBlend = target.SrcBlendAlpha = D3D11_BLEND_ONE;
        target.DestBlend = target.DestBlendAlpha = D3D11_BLEND_ZERO;
        target.BlendOp = target.BlendOpAlpha = D3D11_BLEND_OP_ADD;
    }
    for (const D3D11_BLEND factor : {target.SrcBlend, target.DestBlend, target.SrcBlendAlpha, target.DestBlendAlpha})
        require(isBetween(factor, D3D11_BLEND_ZERO, D3D11_BLEND_SRC_ALPHA_SAT) ||
                    isBetween(factor, D3D11_BLEND_BLEND_FACTOR, D3D11_BLEND_INV_SRC1_ALPHA),
                "a blend factor is unknown");
    require(!readsColor(target.SrcBlendAlpha) && !readsColor(target.DestBlendAlpha), "alpha cannot blend by a colour");
    for (const D3D11_BLEND_OP op : {target.BlendOp, target.BlendOpAlpha})
        require(isBetween(op, D3D11_BLEND_OP_ADD, D3D11_BLEND_OP_MAX), "a blend operation is unknown");
}

D3D11_BLEND_DESC1 normalized(D3D11_BLEND_DESC1 desc, D3D_FEATURE_LEVEL level) {
    makeBoolean(desc.AlphaToCoverageEnable);
    makeBoolean(desc.IndependentBlendEnable);
    for (auto& target : desc.RenderTarget) {
        if (!desc.IndependentBlendEnable) target = desc.RenderTarget[0];
        normalize(target);
        require(!target.LogicOpEnable || (!desc.IndependentBlendEnable && level >= D3D_FEATURE_LEVEL_10_0),
                "a logic operation is for all targets, from feature level 10_0");
    }
    return desc;
}

D3D11_DEPTH_STENCIL_DESC normalized(D3D11_DEPTH_STENCIL_DESC desc) {
    makeBoolean(desc.DepthEnable);
    makeBoolean(desc.StencilEnable);
    if (!desc.DepthEnable) {
        desc.DepthWriteMask = D3D11_DEPTH_WRITE_MASK_ALL;
        desc.DepthFunc = D3D11_COMPARISON_LESS;
    }
    if (!desc.StencilEnable) {
        desc.StencilReadMask = desc.StencilWriteMask = 0xff;
        desc.FrontFace = desc.BackFace = kDefaultFace;
    }
    require(isBetween(desc.DepthWriteMask, D3D11_DEPTH_WRITE_MASK_ZERO, D3D11_DEPTH_WRITE_MASK_ALL),
            "the depth write mask is unknown");
    requireComparison(desc.DepthFunc);
    for (const auto& face : {desc.FrontFace, desc.BackFace}) {
        requireComparison(face.StencilFunc);
        for (const D3D11_STENCIL_OP op : {face.StencilFailOp, face.StencilDepthFailOp, face.StencilPassOp})
            require(isBetween(op, D3D11_STENCIL_OP_KEEP, D3D11_STENCIL_OP_DECR), "a stencil operation is unknown");
    }
    return desc;
}

D3D11_RASTERIZER_DESC2 normalized(D3D11_RASTERIZER_DESC2 desc, D3D_FEATURE_LEVEL level) {
    for (BOOL* flag : {&desc.FrontCounterClockwise, &desc.DepthClipEnable, &desc.ScissorEnable, &desc.MultisampleEnable,
                       &desc.AntialiasedLineEnable})
        makeBoolean(*flag);
    require(isBetween(desc.FillMode, D3D11_FILL_WIREFRAME, D3D11_FILL_SOLID), "the fill mode is unknown");
    require(isBetween(desc.CullMode, D3D11_CULL_NONE, D3D11_CULL_BACK), "the cull mode is unknown");
    require(desc.ForcedSampleCount == 0 ||
                (level >= D3D_FEATURE_LEVEL_10_0 && std::has_single_bit(desc.ForcedSampleCount) &&
                 desc.ForcedSampleCount <= (level >= D3D_FEATURE_LEVEL_11_0 ? raster::kMaxForcedSamples : 1)),
            "a forced sample count is 1 from feature level 10_0, or 2, 4, 8 or 16 from 11_0");
    require(desc.ConservativeRaster == D3D11_CONSERVATIVE_RASTERIZATION_MODE_OFF,
            "conservative rasterization is not supported");
    return desc;
}

D3D11_SAMPLER_DESC normalized(D3D11_SAMPLER_DESC desc) {
    const UINT filter = desc.Filter & ~kComparing;
    require(filter == D3D11_FILTER_ANISOTROPIC || !(filter & ~UINT{D3D11_FILTER_MIN_MAG_MIP_LINEAR}),
            "the filter is unknown, or takes a minimum or maximum");
    if (!(desc.Filter & kAnisotropic)) desc.MaxAnisotropy = 0;
    if (!(desc.Filter & kComparing)) desc.ComparisonFunc = D3D11_COMPARISON_NEVER;
    require(desc.MaxAnisotropy <= D3D11_MAX_MAXANISOTROPY, "anisotropy is at most 16");
    requireComparison(desc.ComparisonFunc);
    bool hasBorder = false;
    for (const D3D11_TEXTURE_ADDRESS_MODE mode : {desc.AddressU, desc.AddressV, desc.AddressW}) {
        require(isBetween(mode, D3D11_TEXTURE_ADDRESS_WRAP, D3D11_TEXTURE_ADDRESS_MIRROR_ONCE),
                "an address mode is unknown");
        hasBorder |= mode == D3D11_TEXTURE_ADDRESS_BORDER;
    }
    if (!hasBorder) std::ranges::fill(desc.BorderColor, 0.0F);
    require(!std::isnan(desc.MipLODBias) && !std::isnan(desc.MinLOD) && !std::isnan(desc.MaxLOD),
            "a level of detail is not a number");
    return desc;
}

raster::BlendEquation toEquation(D3D11_BLEND source, D3D11_BLEND target, D3D11_BLEND_OP op) {
    return {static_cast<raster::Blend>(source), static_cast<raster::Blend>(target), static_cast<raster::BlendOp>(op)};
}

raster::BlendDesc toCore(const D3D11_BLEND_DESC1& desc) {
    raster::BlendDesc core{.alphaToCoverage = desc.AlphaToCoverageEnable != FALSE};
    std::ranges::transform(desc.RenderTarget, core.targets.begin(), [](const D3D11_RENDER_TARGET_BLEND_DESC1& target) {
        return raster::TargetBlend{toEquation(target.SrcBlend, target.DestBlend, target.BlendOp),
                                   toEquation(target.SrcBlendAlpha, target.DestBlendAlpha, target.BlendOpAlpha),
                                   target.LogicOpEnable ? static_cast<raster::LogicOp>(target.LogicOp)
                                                        : raster::LogicOp::Copy,
                                   target.RenderTargetWriteMask};
    });
    return core;
}

raster::StencilFace toCore(const D3D11_DEPTH_STENCILOP_DESC& face) {
    return {static_cast<raster::StencilOp>(face.StencilFailOp), static_cast<raster::StencilOp>(face.StencilDepthFailOp),
            static_cast<raster::StencilOp>(face.StencilPassOp), static_cast<raster::Compare>(face.StencilFunc)};
}

raster::DepthStencilDesc toCore(const D3D11_DEPTH_STENCIL_DESC& desc) {
    return {.depthCompare = desc.DepthEnable ? static_cast<raster::Compare>(desc.DepthFunc) : raster::Compare::Always,
            .depthWrite = desc.DepthEnable && desc.DepthWriteMask == D3D11_DEPTH_WRITE_MASK_ALL,
            .stencilReadMask = desc.StencilReadMask,
            .stencilWriteMask = desc.StencilWriteMask,
            .front = toCore(desc.FrontFace),
            .back = toCore(desc.BackFace)};
}

raster::RasterizerDesc toCore(const D3D11_RASTERIZER_DESC2& desc) {
    return {.cull = static_cast<raster::Cull>(desc.CullMode),
            .wireframe = desc.FillMode == D3D11_FILL_WIREFRAME,
            .frontCounterClockwise = desc.FrontCounterClockwise != FALSE,
            .depthClip = desc.DepthClipEnable != FALSE,
            .scissor = desc.ScissorEnable != FALSE,
            .multisample = desc.MultisampleEnable != FALSE,
            .antialiasedLines = desc.AntialiasedLineEnable != FALSE,
            .forcedSampleCount = static_cast<uint8_t>(desc.ForcedSampleCount),
            .depthBias = desc.DepthBias,
            .depthBiasClamp = desc.DepthBiasClamp,
            .slopeScaledDepthBias = desc.SlopeScaledDepthBias};
}

raster::SamplerDesc toCore(const D3D11_SAMPLER_DESC& desc) {
    return {.minLinear = (desc.Filter & D3D11_FILTER_MIN_LINEAR_MAG_MIP_POINT) != 0,
            .magLinear = (desc.Filter & D3D11_FILTER_MIN_POINT_MAG_LINEAR_MIP_POINT) != 0,
            .mipLinear = (desc.Filter & D3D11_FILTER_MIN_MAG_POINT_MIP_LINEAR) != 0,
            .maxAnisotropy = static_cast<uint8_t>(std::max(desc.MaxAnisotropy, 1U)),
            .address = {static_cast<raster::Address>(desc.AddressU), static_cast<raster::Address>(desc.AddressV),
                        static_cast<raster::Address>(desc.AddressW)},
            .compare = static_cast<raster::Compare>(desc.ComparisonFunc),
            .lodBias = std::clamp(desc.MipLODBias, -16.0F, 15.99F),
            .minLod = desc.MinLOD,
            .maxLod = desc.MaxLOD,
            .border = std::to_array(desc.BorderColor)};
}

} // namespace

BlendState::BlendState(Device& device, const D3D11_BLEND_DESC1& desc) : Child(device, toCore(desc)), described_(desc) {
    addD3d10Interface(*this);
}

void BlendState::GetDesc(D3D11_BLEND_DESC* desc) { setIfWanted(desc, convertBlend<D3D11_BLEND_DESC>(described_)); }

DepthStencilState::DepthStencilState(Device& device, const D3D11_DEPTH_STENCIL_DESC& desc)
    : Child(device, toCore(desc)), described_(desc) {}

RasterizerState::RasterizerState(Device& device, const D3D11_RASTERIZER_DESC2& desc)
    : Child(device, toCore(desc)), described_(desc) {}

void RasterizerState::GetDesc(D3D11_RASTERIZER_DESC* desc) {
    setIfWanted(desc, withCommonStart<D3D11_RASTERIZER_DESC>(described_));
}

void RasterizerState::GetDesc1(D3D11_RASTERIZER_DESC1* desc) {
    setIfWanted(desc, withCommonStart<D3D11_RASTERIZER_DESC1>(described_));
}

SamplerState::SamplerState(Device& device, const D3D11_SAMPLER_DESC& desc)
    : Child(device, toCore(desc)), described_(desc) {
    addD3d10Interface(*this);
}

/// An object that only the table holds counts as gone, with its private data.
template <class State, class Desc>
Ref<State> StateCache::findOrAdd(Table<State>& table, const Desc& desc) {
    const std::string key = keyOf(desc);
    const std::lock_guard lock(mutex_);
    if (const auto found = table.find(key); found != table.end() && !found->second->hasOneOwner()) return found->second;
    if (table.size() >= kMaxObjectsOfAKind) {
        std::erase_if(table, [](const auto& entry) { return entry.second->hasOneOwner(); });
        const size_t held = std::ranges::count_if(table, [](auto& entry) { return entry.second->heldByProgram(); });
        require(held < kMaxObjectsOfAKind, "a device has at most 4096 state objects of a kind",
                D3D11_ERROR_TOO_MANY_UNIQUE_STATE_OBJECTS);
    }
    return table.insert_or_assign(key, makeRef<State>(device_, desc)).first->second;
}

Ref<BlendState> StateCache::get(const D3D11_BLEND_DESC& desc) { return get(convertBlend<D3D11_BLEND_DESC1>(desc)); }

Ref<BlendState> StateCache::get(const D3D11_BLEND_DESC1& desc) {
    return findOrAdd(blendStates_, normalized(desc, device_.level()));
}

Ref<DepthStencilState> StateCache::get(const D3D11_DEPTH_STENCIL_DESC& desc) {
    return findOrAdd(depthStencilStates_, normalized(desc));
}

Ref<RasterizerState> StateCache::get(const D3D11_RASTERIZER_DESC& desc) {
    return get(withCommonStart<D3D11_RASTERIZER_DESC2>(desc));
}

Ref<RasterizerState> StateCache::get(const D3D11_RASTERIZER_DESC1& desc) {
    return get(withCommonStart<D3D11_RASTERIZER_DESC2>(desc));
}

Ref<RasterizerState> StateCache::get(const D3D11_RASTERIZER_DESC2& desc) {
    return findOrAdd(rasterizerStates_, normalized(desc, device_.level()));
}

Ref<SamplerState> StateCache::get(const D3D11_SAMPLER_DESC& desc) {
    return findOrAdd(samplerStates_, normalized(desc));
}

} // namespace weft::d3d11
