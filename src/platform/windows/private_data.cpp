#include "platform/windows/private_data.h"

#include "platform/host.h"
#include "platform/windows/refusal.h"

#include <gsl/span>

#include <algorithm>

namespace weft {
namespace {

/// Programs store a name with or without its terminator.
template <class Char>
std::basic_string_view<Char> nameIn(const std::vector<std::byte>& bytes) {
    constexpr size_t kLongest = 120;
    const std::basic_string_view name(reinterpret_cast<const Char*>(bytes.data()), bytes.size() / sizeof(Char));
    return name.substr(0, std::min(name.find(Char{}), kLongest));
}

} // namespace

HRESULT PrivateData::get(REFGUID key, UINT* size, void* data) const noexcept {
    if (!size) return report("there is no place for the size", E_INVALIDARG, "GetPrivateData");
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

// These call the program's AddRef and Release, which on Windows run in its own floating-point mode.

HRESULT PrivateData::set(REFGUID key, UINT size, const void* data) noexcept {
    return attempt([&] { return replace(key, data, size, nullptr) || data ? S_OK : S_FALSE; },
                   [] { return Site{"SetPrivateData"}; });
}

HRESULT PrivateData::setInterface(REFGUID key, const IUnknown* object) noexcept {
    auto* counted = const_cast<IUnknown*>(object); // NOLINT(*-const-cast): Direct3D declares it const, and counts it.
    return attempt([&] { replace(key, &counted, sizeof(void*), counted); },
                   [] { return Site{"SetPrivateDataInterface"}; });
}

std::string PrivateData::debugName() const {
    constexpr GUID kName{0x429b8c22, 0x9188, 0x4b0c, {0x87, 0x42, 0xac, 0xb0, 0xbf, 0x85, 0xc2, 0x00}};
    constexpr GUID kWideName{0x4cca5fd8, 0x921f, 0x42c8, {0x85, 0x66, 0x70, 0xca, 0xf2, 0xa9, 0xb7, 0x41}};
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries_) {
        if (entry.key == kName) return utf8FromUnknown(nameIn<char>(entry.bytes));
        if (entry.key == kWideName) return narrowed(nameIn<wchar_t>(entry.bytes));
    }
    return {};
}

std::optional<PrivateData::Entry> PrivateData::replace(REFGUID key, const void* data, size_t size, IUnknown* object) {
    const gsl::span bytes(static_cast<const std::byte*>(data), data ? size : 0);
    Entry added{key, {bytes.begin(), bytes.end()}, object};
    std::optional<Entry> old;
    const std::lock_guard lock(mutex_);
    if (const auto entry = std::ranges::find(entries_, key, &Entry::key); entry != entries_.end()) {
        old = std::move(*entry);
        entries_.erase(entry);
    }
    if (data) entries_.push_back(std::move(added));
    return old;
}

} // namespace weft
