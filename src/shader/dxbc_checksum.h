#pragma once

#include <gsl/span>

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::shader {

using Checksum = std::array<uint32_t, 4>;
constexpr size_t kChecksumOffset = 4;

/// The checksum that belongs in a container's header. It covers all that follows it.
Checksum computeChecksum(gsl::span<const std::byte> container);

} // namespace weft::shader
