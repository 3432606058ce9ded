#pragma once

#include "command/recorder.h"
#include "d3d11/child.h"
#include "d3d11/context_lock.h"

namespace weft::d3d11 {

class ContextState;
class Query;
class Resource;

/// An immediate or a deferred context. This class has the methods in which the two differ; the others are in
/// context_interface.cpp.
class Context : public Child<RefCounted, ID3D11DeviceContext4, ID3D11DeviceContext3, ID3D11DeviceContext2,
                             ID3D11DeviceContext1, ID3D11DeviceContext> {
public:
    /// Without a queue it is deferred.
    Context(Device& device, command::Queue* queue);
    ~Context() override;

    command::Recorder& recorder() { return recorder_; }
    ContextLock& lock() { return lock_; }

    [[nodiscard]] bool isDeferred() const { return deferred_; }
    /// The device's, kept here for the frequent calls. Null unless the debug layer is on.
    [[nodiscard]] DebugLayer* debug() const { return debug_; }

    /// Runs the body of a method, as `guard` does. A lack of memory fails a deferred context's list. If the body has no
    /// result to report it with, it removes an immediate context's device.
    template <class Body>
    HRESULT run(const Body& body, const Subjects& subjects = {}, const char* call = __builtin_FUNCTION()) noexcept {
        const DefaultFloats floats;
        return runQuickly(body, subjects, call);
    }

    /// For the calls that go with each draw. They must do no floating-point work, since the mode stays the program's.
    template <class Body>
    HRESULT runQuickly(const Body& body, const Subjects& subjects = {},
                       const char* call = __builtin_FUNCTION()) noexcept {
        const auto lock = lock_.takeIfProtected();
        const HRESULT result = attempt(body, [&] { return Site{call, debug_, subjects}; });
        if (result == E_OUTOFMEMORY && (deferred_ || std::is_void_v<decltype(body())>)) [[unlikely]]
            loseWork();
        return result;
    }

    /// Starts the immediate context's work, and sets the event when that is done.
    void setEventWhenFinished(HANDLE event);

    D3D11_DEVICE_CONTEXT_TYPE STDMETHODCALLTYPE GetType() final;
    UINT STDMETHODCALLTYPE GetContextFlags() final { return 0; }

    HRESULT STDMETHODCALLTYPE Map(ID3D11Resource* resource, UINT subresource, D3D11_MAP mode, UINT flags,
                                  D3D11_MAPPED_SUBRESOURCE* mapped) final;
    void STDMETHODCALLTYPE Unmap(ID3D11Resource* resource, UINT subresource) final;

    void STDMETHODCALLTYPE Begin(ID3D11Asynchronous* query) final;
    void STDMETHODCALLTYPE End(ID3D11Asynchronous* query) final;
    HRESULT STDMETHODCALLTYPE GetData(ID3D11Asynchronous* query, void* data, UINT size, UINT flags) final;

    HRESULT STDMETHODCALLTYPE FinishCommandList(BOOL keepState, ID3D11CommandList** list) final;
    void STDMETHODCALLTYPE ExecuteCommandList(ID3D11CommandList* list, BOOL keepState) final;
    void STDMETHODCALLTYPE SwapDeviceContextState(ID3DDeviceContextState* next,
                                                  ID3DDeviceContextState** previous) final;

    void STDMETHODCALLTYPE Flush() final { Flush1(D3D11_CONTEXT_TYPE_ALL, nullptr); }
    void STDMETHODCALLTYPE Flush1(D3D11_CONTEXT_TYPE type, HANDLE event) final;
    HRESULT STDMETHODCALLTYPE Signal(ID3D11Fence* fence, UINT64 value) final;
    HRESULT STDMETHODCALLTYPE Wait(ID3D11Fence* fence, UINT64 value) final;

private:
    class PlanarMaps;

    void loseWork() noexcept;
    void requireImmediate() const { require(!deferred_, "a deferred context cannot do this", DXGI_ERROR_INVALID_CALL); }
    void noteQuery(Query& query, bool ended);
    /// Most maps need nothing done.
    [[gnu::noinline]] void finishMap(Resource* target, UINT subresource);
    void noteMap(Resource& resource, UINT subresource, bool mapped);

    DebugLayer* const debug_;
    const bool deferred_;
    bool outOfMemory_ = false;
    ContextLock lock_;
    command::Recorder recorder_;
    std::vector<Query*> recordedQueries_; ///< Of the list being recorded, which keeps them alive.
    std::unique_ptr<PlanarMaps> planarMaps_;
    Ref<ContextState> currentState_; ///< Null until the first swap.
};

Ref<Context> makeContext(Device& device, command::Queue* queue);

/// What SwapDeviceContextState swaps.
class ContextState final : public Child<RefCounted, ID3DDeviceContextState> {
public:
    using Face = ID3DDeviceContextState;
    ContextState(Device& device, D3D_FEATURE_LEVEL chosen) : Child(device), level(chosen) {}

    const D3D_FEATURE_LEVEL level;
    command::SavedState saved; ///< Empty while it is the context's.
};

/// Lifts the program's predicate from the commands that Weft records for its own ends.
class Unpredicated {
public:
    explicit Unpredicated(command::Recorder& recorder)
        : recorder_(recorder), predication_(recorder.state().predication), kept_(predication_.predicate) {
        recorder.setPredication({});
    }
    ~Unpredicated() {
        guard([&] { recorder_.setPredication(predication_); });
    }
    Unpredicated(const Unpredicated&) = delete;
    Unpredicated& operator=(const Unpredicated&) = delete;

private:
    command::Recorder& recorder_;
    command::Predication predication_;
    Ref<command::Query> kept_;
};

} // namespace weft::d3d11
