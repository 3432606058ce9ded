#pragma once

#include <d3d11.h>
#include <d3d11sdklayers.h>

#include <string>
#include <vector>

namespace weft::d3d11 {

struct Message {
    D3D11_MESSAGE_CATEGORY category;
    D3D11_MESSAGE_SEVERITY severity;
    D3D11_MESSAGE_ID id;
    std::string text;
};

struct MessageLists {
    std::vector<D3D11_MESSAGE_CATEGORY> categories;
    std::vector<D3D11_MESSAGE_SEVERITY> severities;
    std::vector<D3D11_MESSAGE_ID> ids;

    /// Whether any list has the message's value.
    [[nodiscard]] bool mention(const Message& message) const;
};

/// The filters of an ID3D11InfoQueue, of which the top one applies.
class FilterStack {
public:
    [[nodiscard]] bool allows(const Message& message) const;
    [[nodiscard]] UINT size() const { return static_cast<UINT>(filters_.size()); }

    void addEntries(const D3D11_INFO_QUEUE_FILTER& entries);
    /// Writes the top filter and its lists if there is room, and their size.
    HRESULT get(D3D11_INFO_QUEUE_FILTER* out, SIZE_T& size) const;
    void clearTop();
    void pushEmpty() { filters_.emplace_back(); }
    void pushCopy() { filters_.push_back(top()); }
    void pop();

private:
    struct Filter {
        MessageLists allowed;
        MessageLists denied;
    };
    [[nodiscard]] const Filter& top() const;

    std::vector<Filter> filters_{1};
};

/// The rule of the calls that return data of varying size: whether `out` can take `needed` bytes, which `size` then is.
HRESULT negotiateSize(const void* out, SIZE_T& size, SIZE_T needed);

} // namespace weft::d3d11
