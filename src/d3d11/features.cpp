#include "d3d11/features.h"

#include "d3d11/format_support.h"
#include "platform/windows/refusal.h"

#include <algorithm>

namespace weft::d3d11 {
namespace {

struct LevelLimits {
    D3D_FEATURE_LEVEL level;
    Limits limits;
};

constexpr LevelLimits kLevels[] = {
    {D3D_FEATURE_LEVEL_11_1, {16384, 16384, 2048, 2048, 8, 32, 64}},
    {D3D_FEATURE_LEVEL_11_0, {16384, 16384, 2048, 2048, 8, 32, 8}},
    {D3D_FEATURE_LEVEL_10_1, {8192, 8192, 2048, 512, 8, 32, 1}},
    {D3D_FEATURE_LEVEL_10_0, {8192, 8192, 2048, 512, 8, 16, 1}},
    {D3D_FEATURE_LEVEL_9_3, {4096, 4096, 256, 1, 4, 16, 0}},
    {D3D_FEATURE_LEVEL_9_2, {2048, 512, 256, 1, 1, 16, 0}},
    {D3D_FEATURE_LEVEL_9_1, {2048, 512, 256, 1, 1, 16, 0}},
};

const LevelLimits* findLevel(D3D_FEATURE_LEVEL level) { return std::ranges::find(kLevels, level, &LevelLimits::level); }

/// The program's structure for an answer.
struct Reply {
    void* data;
    UINT size;

    template <class T>
    [[nodiscard]] T& as() const {
        require(data && size == sizeof(T), "the data is not of the feature's size");
        return *static_cast<T*>(data);
    }
    template <class T>
    [[nodiscard]] HRESULT with(const T& answer) const {
        as<T>() = answer;
        return S_OK;
    }
};

D3D11_FEATURE_DATA_D3D11_OPTIONS options(BOOL level10, BOOL level11) {
    return {.OutputMergerLogicOp = level10,
            .UAVOnlyRenderingForcedSampleCount = level11,
            .DiscardAPIsSeenByDriver = TRUE,
            .FlagsForUpdateAndCopySeenByDriver = TRUE,
            .ClearView = TRUE,
            .CopyWithOverlap = TRUE,
            .ConstantBufferPartialUpdate = TRUE,
            .ConstantBufferOffsetting = TRUE,
            .MapNoOverwriteOnDynamicConstantBuffer = TRUE,
            .MapNoOverwriteOnDynamicBufferSRV = level10,
            .MultisampleRTVWithForcedSampleCountOne = level10,
            .SAD4ShaderInstructions = level11,
            .ExtendedDoublesShaderInstructions = level11,
            .ExtendedResourceSharing = level10};
}

} // namespace

const Limits& limitsOf(D3D_FEATURE_LEVEL level) { return findLevel(level)->limits; }

D3D_FEATURE_LEVEL chooseLevel(gsl::span<const D3D_FEATURE_LEVEL> wanted) {
    for (const D3D_FEATURE_LEVEL level : wanted)
        if (findLevel(level) != std::end(kLevels)) return level;
    refuse("Weft has the feature levels from 9_1 to 11_1", DXGI_ERROR_UNSUPPORTED);
}

HRESULT checkFeatureSupport(D3D_FEATURE_LEVEL level, D3D11_FEATURE feature, void* data, UINT size) {
    const Reply reply{data, size};
    const BOOL level10 = level >= D3D_FEATURE_LEVEL_10_0;
    const BOOL level11 = level >= D3D_FEATURE_LEVEL_11_0;
    switch (feature) {
    case D3D11_FEATURE_FORMAT_SUPPORT: {
        auto& answer = reply.as<D3D11_FEATURE_DATA_FORMAT_SUPPORT>();
        answer.OutFormatSupport = formatSupport(answer.InFormat, level);
        return answer.OutFormatSupport != 0 ? S_OK : E_FAIL;
    }
    case D3D11_FEATURE_FORMAT_SUPPORT2: {
        auto& answer = reply.as<D3D11_FEATURE_DATA_FORMAT_SUPPORT2>();
        answer.OutFormatSupport2 = formatSupport2(answer.InFormat, level);
        return formatSupport(answer.InFormat, level) != 0 ? S_OK : E_FAIL;
    }
    case D3D11_FEATURE_THREADING: return reply.with(D3D11_FEATURE_DATA_THREADING{TRUE, TRUE});
    case D3D11_FEATURE_DOUBLES: return reply.with(D3D11_FEATURE_DATA_DOUBLES{level11});
    case D3D11_FEATURE_D3D10_X_HARDWARE_OPTIONS:
        return reply.with(D3D11_FEATURE_DATA_D3D10_X_HARDWARE_OPTIONS{level10});
    case D3D11_FEATURE_D3D11_OPTIONS: return reply.with(options(level10, level11));
    case D3D11_FEATURE_D3D11_OPTIONS1:
        return reply.with(D3D11_FEATURE_DATA_D3D11_OPTIONS1{.ClearViewAlsoSupportsDepthOnlyFormats = TRUE,
                                                            .MapOnDefaultBuffers = level11});
    case D3D11_FEATURE_D3D11_OPTIONS2:
        return reply.with(D3D11_FEATURE_DATA_D3D11_OPTIONS2{.PSSpecifiedStencilRefSupported = level11,
                                                            .TypedUAVLoadAdditionalFormats = level11,
                                                            .UnifiedMemoryArchitecture = TRUE});
    case D3D11_FEATURE_D3D11_OPTIONS3: return reply.with(D3D11_FEATURE_DATA_D3D11_OPTIONS3{level10});
    case D3D11_FEATURE_D3D11_OPTIONS4: return reply.with(D3D11_FEATURE_DATA_D3D11_OPTIONS4{});
    case D3D11_FEATURE_D3D11_OPTIONS5: return reply.with(D3D11_FEATURE_DATA_D3D11_OPTIONS5{});
    case D3D11_FEATURE_ARCHITECTURE_INFO: return reply.with(D3D11_FEATURE_DATA_ARCHITECTURE_INFO{TRUE});
    case D3D11_FEATURE_D3D9_OPTIONS: return reply.with(D3D11_FEATURE_DATA_D3D9_OPTIONS{TRUE});
    case D3D11_FEATURE_D3D9_OPTIONS1: return reply.with(D3D11_FEATURE_DATA_D3D9_OPTIONS1{TRUE, TRUE, TRUE, TRUE});
    case D3D11_FEATURE_D3D9_SHADOW_SUPPORT: return reply.with(D3D11_FEATURE_DATA_D3D9_SHADOW_SUPPORT{TRUE});
    case D3D11_FEATURE_D3D9_SIMPLE_INSTANCING_SUPPORT:
        return reply.with(D3D11_FEATURE_DATA_D3D9_SIMPLE_INSTANCING_SUPPORT{TRUE});
    case D3D11_FEATURE_SHADER_MIN_PRECISION_SUPPORT:
        return reply.with(D3D11_FEATURE_DATA_SHADER_MIN_PRECISION_SUPPORT{});
    case D3D11_FEATURE_MARKER_SUPPORT: return reply.with(D3D11_FEATURE_DATA_MARKER_SUPPORT{});
    case D3D11_FEATURE_GPU_VIRTUAL_ADDRESS_SUPPORT:
        return reply.with(D3D11_FEATURE_DATA_GPU_VIRTUAL_ADDRESS_SUPPORT{31, sizeof(void*) == 4 ? 31 : 40});
    case D3D11_FEATURE_SHADER_CACHE: return reply.with(D3D11_FEATURE_DATA_SHADER_CACHE{});
    default: refuse("the feature is unknown");
    }
}

} // namespace weft::d3d11
