#include "platform/windows/private_data.h"

#include "platform/windows/refusal.h"

#include <gsl/span>

#include <algorithm>

namespace weft {

HRESULT PrivateData::get(REFGUID key, UINT* size, void* data) const noexcept {
    if (!size) return E_INVALIDARG;
    const std::lock_guard lock(mutex_);
    const auto entry = std::ranges::find(entries_, key, &Entry::key);
    const UINT room = std::exchange(*size, 0);
    if (entry == entries_.end()) return DXGI_ERROR_NOT_FOUND;
    *size = static_cast<UINT>(entry->bytes.size());
    if (!data) return S_OK;
    if (room < *size) return DXGI_ERROR_MORE_DATA;
    std::ranges::copy(entry->bytes, static_cast<std::byte*>(data));
    if (entry->object) entry->object->AddRef();
    return S_OK;
}

HRESULT PrivateData::set(REFGUID key, UINT size, const void* data) noexcept {
    return guard([&] { return replace(key, data, size, nullptr) || data ? S_OK : S_FALSE; }, "SetPrivateData");
}

HRESULT PrivateData::setInterface(REFGUID key, const IUnknown* object) noexcept {
    auto* counted = const_cast<IUnknown*>(object); // NOLINT(*-const-cast): Direct3D declares it const, and counts it.
    return guard([&] { replace(key, &counted, sizeof(void*), counted); }, "SetPrivateDataInterface");
}

std::optional<PrivateData::Entry> PrivateData::replace(REFGUID key, const void* data, size_t size, IUnknown* object) {
    std::optional<Entry> old;
    const std::lock_guard lock(mutex_);
    if (const auto entry = std::ranges::find(entries_, key, &Entry::key); entry != entries_.end()) {
        old = std::move(*entry);
        entries_.erase(entry);
    }
    if (data) {
        const gsl::span bytes(static_cast<const std::byte*>(data), size);
        entries_.push_back({key, {bytes.begin(), bytes.end()}, object});
    }
    return old;
}

} // namespace weft
