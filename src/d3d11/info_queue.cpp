#include "d3d11/info_queue.h"

#include "d3d11/device.h"
#include "d3d11/message_filter.h"

#include <algorithm>
#include <utility>

namespace weft::d3d11 {
namespace {

template <class Body>
auto locked(const Body& body) {
    const std::lock_guard lock(DebugLayer::mutex());
    return body();
}

template <class Body>
HRESULT change(const Body& body, const char* call = __builtin_FUNCTION()) {
    return locked([&] { return guard(body, call); });
}

template <class T>
HRESULT setListed(std::vector<T>& list, T value, BOOL listed) {
    return change([&] {
        std::erase(list, value);
        if (listed) list.push_back(value);
    });
}

template <class T>
BOOL isListed(const std::vector<T>& list, T value) {
    return locked([&] { return std::ranges::contains(list, value); });
}

// The eight methods that each of the two stacks has under its own name.
#define WEFT_FILTER_METHODS(Name, stack)                                                                               \
    HRESULT STDMETHODCALLTYPE Add##Name##FilterEntries(D3D11_INFO_QUEUE_FILTER* filter) override {                     \
        return change([&] { (stack).addEntries(required(filter)); });                                                  \
    }                                                                                                                  \
    HRESULT STDMETHODCALLTYPE Get##Name##Filter(D3D11_INFO_QUEUE_FILTER* filter, SIZE_T* size) override {              \
        return change([&] { return (stack).get(filter, required(size)); });                                            \
    }                                                                                                                  \
    void STDMETHODCALLTYPE Clear##Name##Filter() override {                                                            \
        change([&] { (stack).clearTop(); });                                                                           \
    }                                                                                                                  \
    HRESULT STDMETHODCALLTYPE PushEmpty##Name##Filter() override {                                                     \
        return change([&] { (stack).pushEmpty(); });                                                                   \
    }                                                                                                                  \
    HRESULT STDMETHODCALLTYPE PushCopyOf##Name##Filter() override {                                                    \
        return change([&] { (stack).pushCopy(); });                                                                    \
    }                                                                                                                  \
    HRESULT STDMETHODCALLTYPE Push##Name##Filter(D3D11_INFO_QUEUE_FILTER* filter) override {                           \
        return change([&] {                                                                                            \
            const D3D11_INFO_QUEUE_FILTER& entries = required(filter);                                                 \
            (stack).pushEmpty();                                                                                       \
            (stack).addEntries(entries);                                                                               \
        });                                                                                                            \
    }                                                                                                                  \
    void STDMETHODCALLTYPE Pop##Name##Filter() override {                                                              \
        change([&] { (stack).pop(); });                                                                                \
    }                                                                                                                  \
    UINT STDMETHODCALLTYPE Get##Name##FilterStackSize() override {                                                     \
        return locked([&] { return (stack).size(); });                                                                 \
    }

class InfoQueue final : public ExtensionFor<ID3D11InfoQueue> {
public:
    explicit InfoQueue(Device& device) : ExtensionFor(&device) {}

    /// The caller holds the lock.
    void add(Message message) {
        if (!storage_.allows(message)) {
            ++denied_;
            return;
        }
        ++allowed_;
        if (!muted_) OutputDebugStringA((message.text + '\n').c_str());
        if (breaks_.mention(message) && IsDebuggerPresent()) DebugBreak();
        messages_.push_back(std::move(message));
        trim();
    }

    WEFT_FILTER_METHODS(Storage, storage_)
    WEFT_FILTER_METHODS(Retrieval, retrieval_)

    HRESULT STDMETHODCALLTYPE AddMessage(D3D11_MESSAGE_CATEGORY category, D3D11_MESSAGE_SEVERITY severity,
                                         D3D11_MESSAGE_ID id, LPCSTR text) override {
        return change([&] { add({category, severity, id, &required(text)}); });
    }
    HRESULT STDMETHODCALLTYPE AddApplicationMessage(D3D11_MESSAGE_SEVERITY severity, LPCSTR text) override {
        return AddMessage(D3D11_MESSAGE_CATEGORY_APPLICATION_DEFINED, severity,
                          D3D11_MESSAGE_ID_STRING_FROM_APPLICATION, text);
    }

    HRESULT STDMETHODCALLTYPE GetMessage(UINT64 index, D3D11_MESSAGE* out, SIZE_T* size) override {
        return change([&]() -> HRESULT {
            const auto found = std::ranges::find_if(
                messages_, [&](const Message& each) { return retrieval_.allows(each) && index-- == 0; });
            if (found == messages_.end() || !size) return E_INVALIDARG;
            const SIZE_T length = found->text.size() + 1;
            const HRESULT result = negotiateSize(out, *size, sizeof(*out) + length);
            if (result != S_OK) return result;
            char* text = reinterpret_cast<char*>(out + 1);
            std::copy_n(found->text.c_str(), length, text);
            *out = {found->category, found->severity, found->id, text, length};
            return S_OK;
        });
    }
    void STDMETHODCALLTYPE ClearStoredMessages() override {
        locked([&] { messages_.clear(); });
    }

    HRESULT STDMETHODCALLTYPE SetMessageCountLimit(UINT64 limit) override {
        return change([&] {
            limit_ = limit;
            trim();
        });
    }
    UINT64 STDMETHODCALLTYPE GetMessageCountLimit() override { return limit_; }
    UINT64 STDMETHODCALLTYPE GetNumMessagesAllowedByStorageFilter() override { return allowed_; }
    UINT64 STDMETHODCALLTYPE GetNumMessagesDeniedByStorageFilter() override { return denied_; }
    UINT64 STDMETHODCALLTYPE GetNumMessagesDiscardedByMessageCountLimit() override { return discarded_; }
    UINT64 STDMETHODCALLTYPE GetNumStoredMessages() override {
        return locked([&] { return messages_.size(); });
    }
    UINT64 STDMETHODCALLTYPE GetNumStoredMessagesAllowedByRetrievalFilter() override {
        return locked(
            [&] { return std::ranges::count_if(messages_, [&](auto& each) { return retrieval_.allows(each); }); });
    }

    HRESULT STDMETHODCALLTYPE SetBreakOnCategory(D3D11_MESSAGE_CATEGORY category, BOOL on) override {
        return setListed(breaks_.categories, category, on);
    }
    HRESULT STDMETHODCALLTYPE SetBreakOnSeverity(D3D11_MESSAGE_SEVERITY severity, BOOL on) override {
        return setListed(breaks_.severities, severity, on);
    }
    HRESULT STDMETHODCALLTYPE SetBreakOnID(D3D11_MESSAGE_ID id, BOOL on) override {
        return setListed(breaks_.ids, id, on);
    }
    BOOL STDMETHODCALLTYPE GetBreakOnCategory(D3D11_MESSAGE_CATEGORY category) override {
        return isListed(breaks_.categories, category);
    }
    BOOL STDMETHODCALLTYPE GetBreakOnSeverity(D3D11_MESSAGE_SEVERITY severity) override {
        return isListed(breaks_.severities, severity);
    }
    BOOL STDMETHODCALLTYPE GetBreakOnID(D3D11_MESSAGE_ID id) override { return isListed(breaks_.ids, id); }

    void STDMETHODCALLTYPE SetMuteDebugOutput(BOOL mute) override { muted_ = mute != FALSE; }
    BOOL STDMETHODCALLTYPE GetMuteDebugOutput() override { return muted_; }

private:
    void trim() {
        for (; messages_.size() > limit_; ++discarded_) messages_.pop_front();
    }

    std::deque<Message> messages_;
    FilterStack storage_;
    FilterStack retrieval_;
    MessageLists breaks_;
    std::atomic<UINT64> limit_{D3D11_INFO_QUEUE_DEFAULT_MESSAGE_COUNT_LIMIT};
    std::atomic<UINT64> allowed_{0};
    std::atomic<UINT64> denied_{0};
    std::atomic<UINT64> discarded_{0};
    std::atomic<bool> muted_{false};
};

Message toMessage(MessageKind kind, const char* text) {
    constexpr std::array kSeverities{D3D11_MESSAGE_SEVERITY_ERROR, D3D11_MESSAGE_SEVERITY_WARNING,
                                     D3D11_MESSAGE_SEVERITY_WARNING, D3D11_MESSAGE_SEVERITY_INFO};
    return {D3D11_MESSAGE_CATEGORY_MISCELLANEOUS, kSeverities[std::to_underlying(kind.severity)],
            static_cast<D3D11_MESSAGE_ID>(kind.id), text};
}

} // namespace

void addInfoQueue(Device& device) {
    InfoQueue& queue = device.extensions().add<InfoQueue>(device);
    device.debug()->setReceiver([&queue](MessageKind kind, const char* text) { queue.add(toMessage(kind, text)); });
}

} // namespace weft::d3d11
