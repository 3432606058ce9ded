#pragma once

#include "format/format.h"

#include <d3d11.h>

#include <gsl/span>

namespace weft::d3d11 {

/// UNKNOWN for a value past the table.
constexpr format::Format toFormat(DXGI_FORMAT format) {
    return static_cast<UINT>(format) < format::kFormatCount ? static_cast<format::Format>(format)
                                                            : format::Format::UNKNOWN;
}
inline const format::FormatInfo& formatInfo(DXGI_FORMAT format) { return format::info(toFormat(format)); }

/// How a texture is stored: in one plane of its own format or, for video, in planes of ordinary formats.
struct Plane {
    format::Format format = format::Format::UNKNOWN;
    uint8_t shiftX = 0; ///< A texel of the plane stands for 2^shift of the texture's.
    uint8_t shiftY = 0;
};
/// Empty unless it is a supported video format.
gsl::span<const Plane> videoPlanes(DXGI_FORMAT format);

/// D3D11_FORMAT_SUPPORT bits.
UINT formatSupport(DXGI_FORMAT format, D3D_FEATURE_LEVEL level);
/// Those of all the formats that it can be cast to.
UINT familySupport(DXGI_FORMAT format, D3D_FEATURE_LEVEL level);
/// D3D11_FORMAT_SUPPORT2 bits.
UINT formatSupport2(DXGI_FORMAT format, D3D_FEATURE_LEVEL level);

/// Whether a texture's unordered-access views may also be of R32_UINT, R32_SINT or R32_FLOAT, to edit it in place.
bool isEditableAsWords(DXGI_FORMAT format);

bool supportsSampleCount(DXGI_FORMAT format, UINT samples, D3D_FEATURE_LEVEL level);

} // namespace weft::d3d11
