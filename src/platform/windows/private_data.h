#pragma once

#include <unknwn.h>
#include <wrl/client.h>

#include <cstddef>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace weft {

using Microsoft::WRL::ComPtr;

/// What a program attaches to an object, by GUID. Any thread may use it.
class PrivateData {
public:
    HRESULT get(REFGUID key, UINT* size, void* data) const noexcept;
    /// Null data removes the entry.
    HRESULT set(REFGUID key, UINT size, const void* data) noexcept;
    HRESULT setInterface(REFGUID key, const IUnknown* object) noexcept;
    /// The start of WKPDID_D3DDebugObjectName or of its wide form, as UTF-8. Empty if there is neither.
    [[nodiscard]] std::string debugName() const;

private:
    struct Entry {
        GUID key;
        std::vector<std::byte> bytes;
        ComPtr<IUnknown> object; ///< Then `bytes` is its address.
    };

    /// Returns the old entry, so that its object is released outside the lock.
    std::optional<Entry> replace(REFGUID key, const void* data, size_t size, IUnknown* object);

    mutable std::mutex mutex_;
    std::vector<Entry> entries_;
};

} // namespace weft
