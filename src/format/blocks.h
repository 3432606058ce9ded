#pragma once

#include "format/format.h"

#include <gsl/span>

#include <cstddef>

namespace weft::format {

/// Decodes one row of blocks into `blockHeight` rows of texels in the format `info(format).decoded`.
/// Whole blocks are written, so `texels` must have room for them.
void decodeBlocks(Format format, gsl::span<const std::byte> blocks, std::byte* texels, size_t rowPitch);

} // namespace weft::format
