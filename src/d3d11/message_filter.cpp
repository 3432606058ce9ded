#include "d3d11/message_filter.h"

#include "platform/windows/refusal.h"

#include <algorithm>
#include <utility>

namespace weft::d3d11 {
namespace {

/// Calls `visit` with each of our lists, and the count and pointer that stand for it in the program's filter.
template <class Filter, class Desc, class Visit>
void forEachList(Filter& filter, Desc& desc, const Visit& visit) {
    const auto visitSide = [&](auto& lists, auto& side) {
        visit(lists.categories, side.NumCategories, side.pCategoryList);
        visit(lists.severities, side.NumSeverities, side.pSeverityList);
        visit(lists.ids, side.NumIDs, side.pIDList);
    };
    visitSide(filter.allowed, desc.AllowList);
    visitSide(filter.denied, desc.DenyList);
}

} // namespace

bool MessageLists::mention(const Message& message) const {
    return std::ranges::contains(categories, message.category) || std::ranges::contains(severities, message.severity) ||
           std::ranges::contains(ids, message.id);
}

const FilterStack::Filter& FilterStack::top() const {
    static const Filter kEmpty;
    return filters_.empty() ? kEmpty : filters_.back();
}

bool FilterStack::allows(const Message& message) const {
    const auto admits = [](const auto& list, auto value) { return list.empty() || std::ranges::contains(list, value); };
    const MessageLists& allowed = top().allowed;
    return admits(allowed.categories, message.category) && admits(allowed.severities, message.severity) &&
           admits(allowed.ids, message.id) && !top().denied.mention(message);
}

void FilterStack::addEntries(const D3D11_INFO_QUEUE_FILTER& entries) {
    if (filters_.empty()) pushEmpty();
    forEachList(filters_.back(), entries, [](auto& list, UINT count, const auto* values) {
        if (count != 0) list.insert(list.end(), &required(values), values + count);
    });
}

HRESULT FilterStack::get(D3D11_INFO_QUEUE_FILTER* out, SIZE_T& size) const {
    D3D11_INFO_QUEUE_FILTER desc{};
    SIZE_T needed = sizeof(desc);
    forEachList(top(), desc, [&](const auto& list, UINT& count, auto* values) {
        count = static_cast<UINT>(list.size());
        needed += count * sizeof(*values);
    });
    const HRESULT result = negotiateSize(out, size, needed);
    if (result != S_OK) return result;
    void* next = out + 1;
    forEachList(top(), desc, [&]<class T>(const std::vector<T>& list, UINT count, T*& values) {
        if (count == 0) return;
        values = static_cast<T*>(next);
        next = std::ranges::copy(list, values).out;
    });
    *out = desc;
    return S_OK;
}

void FilterStack::clearTop() {
    if (!filters_.empty()) filters_.back() = {};
}

void FilterStack::pop() {
    if (!filters_.empty()) filters_.pop_back();
}

HRESULT negotiateSize(const void* out, SIZE_T& size, SIZE_T needed) {
    const SIZE_T room = std::exchange(size, needed);
    if (!out) return S_FALSE;
    return room >= needed ? S_OK : DXGI_ERROR_MORE_DATA;
}

} // namespace weft::d3d11
