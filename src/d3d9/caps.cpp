#include "d3d9/caps.h"

#include <cfloat>

namespace weft::d3d9 {
namespace {

/// The bits up to and including one. Where the flags of a set are all there and have no gaps, this is all of them.
constexpr DWORD upTo(DWORD last) { return last | (last - 1); }

constexpr DWORD kPlainFilters = D3DPTFILTERCAPS_MINFPOINT | D3DPTFILTERCAPS_MINFLINEAR | D3DPTFILTERCAPS_MAGFPOINT |
                                D3DPTFILTERCAPS_MAGFLINEAR | D3DPTFILTERCAPS_MIPFPOINT | D3DPTFILTERCAPS_MIPFLINEAR;

/// As many as shader::kMaxCost allows if they all sample, inside nested branches. Longer shaders are taken if they fit.
constexpr DWORD kInstructionSlots = 4096;

void describeDevice(D3DCAPS9& caps) {
    caps.Caps = D3DCAPS_READ_SCANLINE;
    caps.Caps2 = D3DCAPS2_FULLSCREENGAMMA | D3DCAPS2_DYNAMICTEXTURES | D3DCAPS2_CANAUTOGENMIPMAP;
    caps.Caps3 = D3DCAPS3_ALPHA_FULLSCREEN_FLIP_OR_DISCARD | D3DCAPS3_COPY_TO_VIDMEM | D3DCAPS3_COPY_TO_SYSTEMMEM;
    caps.PresentationIntervals = upTo(D3DPRESENT_INTERVAL_FOUR) | D3DPRESENT_INTERVAL_IMMEDIATE;
    caps.CursorCaps = D3DCURSORCAPS_COLOR | D3DCURSORCAPS_LOWRES;
    caps.DevCaps = D3DDEVCAPS_EXECUTESYSTEMMEMORY | D3DDEVCAPS_EXECUTEVIDEOMEMORY | D3DDEVCAPS_TLVERTEXSYSTEMMEMORY |
                   D3DDEVCAPS_TLVERTEXVIDEOMEMORY | D3DDEVCAPS_TEXTUREVIDEOMEMORY | D3DDEVCAPS_DRAWPRIMTLVERTEX |
                   D3DDEVCAPS_CANRENDERAFTERFLIP | D3DDEVCAPS_TEXTURENONLOCALVIDMEM | D3DDEVCAPS_DRAWPRIMITIVES2 |
                   D3DDEVCAPS_DRAWPRIMITIVES2EX | D3DDEVCAPS_HWTRANSFORMANDLIGHT | D3DDEVCAPS_CANBLTSYSTONONLOCAL |
                   D3DDEVCAPS_HWRASTERIZATION | D3DDEVCAPS_PUREDEVICE;
    caps.DevCaps2 = D3DDEVCAPS2_STREAMOFFSET | D3DDEVCAPS2_CAN_STRETCHRECT_FROM_TEXTURES |
                    D3DDEVCAPS2_VERTEXELEMENTSCANSHARESTREAMOFFSET;
    caps.StretchRectFilterCaps = kPlainFilters & ~(D3DPTFILTERCAPS_MIPFPOINT | D3DPTFILTERCAPS_MIPFLINEAR);
}

void describeVertices(D3DCAPS9& caps) {
    caps.FVFCaps = legacy::kTextureStages | D3DFVFCAPS_PSIZE;
    caps.VertexProcessingCaps = D3DVTXPCAPS_TEXGEN | D3DVTXPCAPS_MATERIALSOURCE7 | D3DVTXPCAPS_DIRECTIONALLIGHTS |
                                D3DVTXPCAPS_POSITIONALLIGHTS | D3DVTXPCAPS_LOCALVIEWER | D3DVTXPCAPS_TWEENING |
                                D3DVTXPCAPS_TEXGEN_SPHEREMAP;
    caps.DeclTypes = upTo(D3DDTCAPS_FLOAT16_4);
    caps.MaxActiveLights = legacy::kLights;
    caps.MaxUserClipPlanes = legacy::kClipPlanes;
    caps.MaxVertexBlendMatrices = 4;
    caps.MaxVertexBlendMatrixIndex = kWorldMatrices - 1;
    caps.MaxPointSize = kMaxPointSize;
    caps.MaxPrimitiveCount = kMaxPrimitives;
    caps.MaxVertexIndex = 0xffffff;
    caps.MaxStreams = kStreams;
    caps.MaxStreamStride = 2048;
    caps.MaxVertexW = 1e10F;
    caps.GuardBandLeft = caps.GuardBandTop = -32768;
    caps.GuardBandRight = caps.GuardBandBottom = 32768;
}

void describePixels(D3DCAPS9& caps) {
    caps.PrimitiveMiscCaps = D3DPMISCCAPS_MASKZ | D3DPMISCCAPS_CULLNONE | D3DPMISCCAPS_CULLCW | D3DPMISCCAPS_CULLCCW |
                             D3DPMISCCAPS_COLORWRITEENABLE | D3DPMISCCAPS_CLIPTLVERTS | D3DPMISCCAPS_TSSARGTEMP |
                             D3DPMISCCAPS_BLENDOP | D3DPMISCCAPS_INDEPENDENTWRITEMASKS | D3DPMISCCAPS_PERSTAGECONSTANT |
                             D3DPMISCCAPS_FOGANDSPECULARALPHA | D3DPMISCCAPS_SEPARATEALPHABLEND |
                             D3DPMISCCAPS_MRTINDEPENDENTBITDEPTHS | D3DPMISCCAPS_MRTPOSTPIXELSHADERBLENDING |
                             D3DPMISCCAPS_FOGVERTEXCLAMPED | D3DPMISCCAPS_POSTBLENDSRGBCONVERT;
    caps.RasterCaps = D3DPRASTERCAPS_ZTEST | D3DPRASTERCAPS_FOGVERTEX | D3DPRASTERCAPS_FOGTABLE |
                      D3DPRASTERCAPS_MIPMAPLODBIAS | D3DPRASTERCAPS_FOGRANGE | D3DPRASTERCAPS_ANISOTROPY |
                      D3DPRASTERCAPS_WFOG | D3DPRASTERCAPS_ZFOG | D3DPRASTERCAPS_COLORPERSPECTIVE |
                      D3DPRASTERCAPS_SCISSORTEST | D3DPRASTERCAPS_SLOPESCALEDEPTHBIAS | D3DPRASTERCAPS_DEPTHBIAS;
    caps.ZCmpCaps = caps.AlphaCmpCaps = upTo(D3DPCMPCAPS_ALWAYS);
    caps.SrcBlendCaps = upTo(D3DPBLENDCAPS_BLENDFACTOR);
    caps.DestBlendCaps = upTo(D3DPBLENDCAPS_SRCALPHASAT) | D3DPBLENDCAPS_BLENDFACTOR;
    caps.ShadeCaps = D3DPSHADECAPS_COLORGOURAUDRGB | D3DPSHADECAPS_SPECULARGOURAUDRGB |
                     D3DPSHADECAPS_ALPHAGOURAUDBLEND | D3DPSHADECAPS_FOGGOURAUD;
    caps.LineCaps = upTo(D3DLINECAPS_ANTIALIAS);
    caps.StencilCaps = upTo(D3DSTENCILCAPS_TWOSIDED);
    caps.NumSimultaneousRTs = kRenderTargets;
}

void describeTextures(D3DCAPS9& caps) {
    caps.TextureCaps = D3DPTEXTURECAPS_PERSPECTIVE | D3DPTEXTURECAPS_ALPHA | D3DPTEXTURECAPS_TEXREPEATNOTSCALEDBYSIZE |
                       D3DPTEXTURECAPS_ALPHAPALETTE | D3DPTEXTURECAPS_PROJECTED | D3DPTEXTURECAPS_CUBEMAP |
                       D3DPTEXTURECAPS_VOLUMEMAP | D3DPTEXTURECAPS_MIPMAP | D3DPTEXTURECAPS_MIPVOLUMEMAP |
                       D3DPTEXTURECAPS_MIPCUBEMAP;
    caps.TextureFilterCaps = kPlainFilters | D3DPTFILTERCAPS_MINFANISOTROPIC | D3DPTFILTERCAPS_MAGFANISOTROPIC;
    caps.CubeTextureFilterCaps = caps.VolumeTextureFilterCaps = caps.VertexTextureFilterCaps = kPlainFilters;
    caps.TextureAddressCaps = caps.VolumeTextureAddressCaps = upTo(D3DPTADDRESSCAPS_MIRRORONCE);
    caps.MaxTextureWidth = caps.MaxTextureHeight = caps.MaxTextureAspectRatio = caps.MaxTextureRepeat = kMaxTextureSize;
    caps.MaxVolumeExtent = kMaxVolumeSize;
    caps.MaxAnisotropy = kMaxAnisotropy;
    caps.TextureOpCaps = upTo(D3DTEXOPCAPS_LERP);
    caps.MaxTextureBlendStages = caps.MaxSimultaneousTextures = legacy::kTextureStages;
}

void describeShaders(D3DCAPS9& caps) {
    caps.VertexShaderVersion = D3DVS_VERSION(3, 0);
    caps.PixelShaderVersion = D3DPS_VERSION(3, 0);
    caps.MaxVertexShaderConst = legacy::kHardwareConstants;
    caps.PixelShader1xMaxValue = FLT_MAX;
    caps.VS20Caps = {D3DVS20CAPS_PREDICATION, D3DVS20_MAX_DYNAMICFLOWCONTROLDEPTH, legacy::kTemps,
                     D3DVS20_MAX_STATICFLOWCONTROLDEPTH};
    caps.PS20Caps = {upTo(D3DPS20CAPS_NOTEXINSTRUCTIONLIMIT), D3DPS20_MAX_DYNAMICFLOWCONTROLDEPTH, legacy::kTemps,
                     D3DPS20_MAX_STATICFLOWCONTROLDEPTH, D3DPS20_MAX_NUMINSTRUCTIONSLOTS};
    caps.MaxVShaderInstructionsExecuted = caps.MaxPShaderInstructionsExecuted = ~DWORD{0};
    caps.MaxVertexShader30InstructionSlots = caps.MaxPixelShader30InstructionSlots = kInstructionSlots;
}

} // namespace

D3DCAPS9 capabilities(UINT adapter, D3DDEVTYPE type) {
    D3DCAPS9 caps{
        .DeviceType = type, .AdapterOrdinal = adapter, .MasterAdapterOrdinal = adapter, .NumberOfAdaptersInGroup = 1};
    describeDevice(caps);
    describeVertices(caps);
    describePixels(caps);
    describeTextures(caps);
    describeShaders(caps);
    return caps;
}

} // namespace weft::d3d9
