#pragma once

#include <cstddef>
#include <memory>

namespace weft {

struct FreeBulk {
    size_t size;
    void operator()(std::byte* bytes) const noexcept;
};
using BulkMemory = std::unique_ptr<std::byte, FreeBulk>;

/// For texels, vertices and commands. On Windows they have a heap of their own: in the process's, small objects that
/// live long would settle in the gaps that they leave, and the heap would keep growing. Null if memory has run out.
BulkMemory allocateBulk(size_t bytes, bool zeroed) noexcept;

} // namespace weft
