#include "d3d11/context.h"

#include "d3d11/debug.h"
#include "d3d11/fence.h"
#include "d3d11/query.h"
#include "d3d11/resource.h"
#include "platform/trace.h"
#include "platform/windows/markers.h"

#include <algorithm>

namespace weft::d3d11 {
namespace {

class CommandList final : public Child<RefCounted, ID3D11CommandList> {
public:
    using Face = ID3D11CommandList;
    using Child::Child;
    UINT STDMETHODCALLTYPE GetContextFlags() override { return 0; }

    Ref<command::CommandBuffer> commands;
    std::vector<Query*> queries; ///< Those that it ends. The commands keep them alive.
};

/// With no trace, it answers as Windows does when no profiler listens.
class Annotation final : public ExtensionFor<ID3DUserDefinedAnnotation> {
public:
    using ExtensionFor::ExtensionFor;

    INT STDMETHODCALLTYPE BeginEvent(LPCWSTR name) override {
        markers::begin(name);
        return trace::enabled() ? depth_++ : -1;
    }
    INT STDMETHODCALLTYPE EndEvent() override {
        if (depth_ == 0) return -1;
        markers::end();
        return --depth_;
    }
    void STDMETHODCALLTYPE SetMarker(LPCWSTR name) override { markers::set(name); }
    BOOL STDMETHODCALLTYPE GetStatus() override { return trace::enabled(); }

private:
    INT depth_ = 0;
};

command::MapMode toMapMode(D3D11_MAP mode) { return static_cast<command::MapMode>(mode - D3D11_MAP_READ); }

} // namespace

/// A program sees the planes of a video texture one after the other, so it is given a copy of them.
class Context::PlanarMaps {
public:
    std::optional<raster::Pixels> map(command::Recorder& recorder, Resource& resource, UINT subresource,
                                      command::MapMode mode, bool mayWait) {
        Mapping mapping{.resource = &resource, .writes = mode != command::MapMode::Read};
        for (size_t i = 0; i < mapping.planes.size(); ++i) {
            const std::optional<raster::Pixels> plane = recorder.map(resource.plane(i), subresource, mode, mayWait);
            if (!plane) return std::nullopt;
            mapping.planes[i] = {plane->data, plane->slicePitch};
            mapping.joined.insert(mapping.joined.end(), plane->data, plane->data + plane->slicePitch);
        }
        std::vector<std::byte>& joined = (mappings_[{&resource, subresource}] = std::move(mapping)).joined;
        return raster::Pixels{joined.data(), resource.layout().level(0).rowPitch, static_cast<uint32_t>(joined.size())};
    }

    void unmap(Resource& resource, UINT subresource) {
        const auto entry = mappings_.extract({&resource, subresource});
        if (!entry || !entry.mapped().writes) return;
        const std::byte* source = entry.mapped().joined.data();
        for (const gsl::span<std::byte> plane : entry.mapped().planes) {
            std::copy_n(source, plane.size(), plane.data());
            source += plane.size();
        }
    }

    void clear() { mappings_.clear(); }

private:
    struct Mapping {
        Ref<Resource> resource;
        bool writes = false;
        std::array<gsl::span<std::byte>, 2> planes;
        std::vector<std::byte> joined;
    };
    std::map<std::pair<Resource*, UINT>, Mapping> mappings_;
};

Context::Context(Device& device, command::Queue* queue)
    : Child(device), debug_(device.debug()), deferred_(!queue),
      recorder_(queue ? command::Recorder(*queue) : command::Recorder()), planarMaps_(std::make_unique<PlanarMaps>()) {
    extensions().add<Annotation>(this);
    if (queue) extensions().add<Multithread>(this, lock_);
}

Context::~Context() = default;

void Context::loseWork() noexcept {
    if (deferred_)
        outOfMemory_ = true;
    else
        device().remove();
}

D3D11_DEVICE_CONTEXT_TYPE Context::GetType() {
    return deferred_ ? D3D11_DEVICE_CONTEXT_DEFERRED : D3D11_DEVICE_CONTEXT_IMMEDIATE;
}

HRESULT Context::Map(ID3D11Resource* resource, UINT subresource, D3D11_MAP mode, UINT flags,
                     D3D11_MAPPED_SUBRESOURCE* mapped) {
    const auto map = [&]() -> HRESULT {
        if (mapped) mapped->pData = nullptr;
        Resource& target = required(ownedBy(device(), unwrap<Resource>(resource)));
        require(subresource < target.layout().subresourceCount(), "there is no such subresource");
        require(target.allows(mode), "the resource's usage and CPU access do not allow this kind of map");
        if (mode < D3D11_MAP_WRITE_DISCARD) {
            require(!deferred_, "a deferred context maps only to discard or not to overwrite");
            device().requireNotRemoved();
        }
        const bool mayWait = !(flags & D3D11_MAP_FLAG_DO_NOT_WAIT);
        const std::optional<raster::Pixels> pixels =
            target.hasChromaPlane() ? planarMaps_->map(recorder_, target, subresource, toMapMode(mode), mayWait)
                                    : recorder_.map(target, subresource, toMapMode(mode), mayWait);
        require(pixels || !deferred_, "a command list's first map of a resource must discard",
                D3D11_ERROR_DEFERRED_CONTEXT_MAP_WITHOUT_INITIAL_DISCARD);
        if (!pixels) return DXGI_ERROR_WAS_STILL_DRAWING;
        if (mode < D3D11_MAP_WRITE_DISCARD) device().requireNotRemoved(); // Perhaps by the work that was waited for.
        if (debug_) [[unlikely]]
            noteMap(target, subresource, true);
        if (mapped) *mapped = {pixels->data, pixels->rowPitch, pixels->slicePitch};
        return S_OK;
    };
    return runQuickly(map, {named(resource)});
}

void Context::Unmap(ID3D11Resource* resource, UINT subresource) {
    Resource* target = unwrap<Resource>(resource);
    if (debug_ || !target || &target->device() != &device() || target->hasChromaPlane()) finishMap(target, subresource);
}

void Context::finishMap(Resource* target, UINT subresource) {
    const auto unmap = [&] {
        planarMaps_->unmap(required(ownedBy(device(), target)), subresource);
        if (debug_) noteMap(*target, subresource, false);
    };
    run(unmap, {named(target)}, "Unmap");
}

void Context::noteMap(Resource& resource, UINT subresource, bool mapped) {
    if (deferred_) return;
    const bool wasMapped = std::erase(resource.openMaps, subresource) != 0;
    if (mapped) resource.openMaps.push_back(subresource);
    if (mapped != wasMapped) return;
    announce(error(mapped ? D3D11_MESSAGE_ID_RESOURCE_MAP_ALREADYMAPPED : D3D11_MESSAGE_ID_RESOURCE_UNMAP_NOTMAPPED),
             mapped ? "the subresource is already mapped" : "the subresource is not mapped",
             {mapped ? "Map" : "Unmap", debug_, {named(&resource)}});
}

void Context::noteQuery(Query& query, bool ended) {
    if (!deferred_)
        query.issued = ended;
    else if (recordedQueries_.empty() || recordedQueries_.back() != &query)
        recordedQueries_.push_back(&query);
}

void Context::Begin(ID3D11Asynchronous* query) {
    run(
        [&] {
            Query& begun = required(ownedBy(device(), unwrap<Query>(query)));
            if (!begun.hasBegin()) return;
            recorder_.begin(begun);
            noteQuery(begun, false);
        },
        {named(unwrap<Query>(query))});
}

void Context::End(ID3D11Asynchronous* query) {
    run(
        [&] {
            Query& ended = required(ownedBy(device(), unwrap<Query>(query)));
            recorder_.end(ended);
            noteQuery(ended, true);
        },
        {named(unwrap<Query>(query))});
}

/// Polling starts the work even with D3D11_ASYNC_GETDATA_DONOTFLUSH, so that a loop of it ends.
HRESULT Context::GetData(ID3D11Asynchronous* query, void* data, UINT size, UINT /*flags*/) {
    return run(
        [&]() -> HRESULT {
            requireImmediate();
            Query& polled = required(ownedBy(device(), unwrap<Query>(query)));
            require(size == 0 || (data && size == polled.GetDataSize()), "the data is not of the query's size");
            require(!polled.isHint(), "a hint has no data", DXGI_ERROR_INVALID_CALL);
            device().requireNotRemoved();
            // Engines ask this of every new query, so it is not worth a line in the log.
            if (!polled.issued) return DXGI_ERROR_INVALID_CALL;
            const std::optional<command::QueryResult> result = recorder_.poll(polled);
            if (!result) return S_FALSE;
            if (size != 0) polled.writeData(*result, data);
            return S_OK;
        },
        {named(unwrap<Query>(query))});
}

HRESULT Context::FinishCommandList(BOOL keepState, ID3D11CommandList** list) {
    setIfWanted(list, nullptr);
    const Site site = device().site("FinishCommandList", {named(this)});
    if (!deferred_) return report("only a deferred context makes lists", DXGI_ERROR_INVALID_CALL, site);
    const HRESULT result = guard(
        [&] {
            device().requireNotRemoved();
            require(!outOfMemory_, "memory ran out while recording", E_OUTOFMEMORY);
            const Ref<CommandList> finished = makeRef<CommandList>(device());
            std::ranges::sort(recordedQueries_);
            finished->queries.assign(recordedQueries_.begin(),
                                     std::unique(recordedQueries_.begin(), recordedQueries_.end()));
            finished->commands = recorder_.finish(keepState);
            handOut(list, finished.get());
        },
        site);
    if (FAILED(result)) recorder_.abandon();
    recordedQueries_.clear();
    planarMaps_->clear();
    outOfMemory_ = false;
    return result;
}

void Context::ExecuteCommandList(ID3D11CommandList* list, BOOL keepState) {
    run([&] {
        const CommandList& executed = required(ownedBy(device(), unwrap<CommandList>(list)));
        recorder_.execute(*executed.commands, keepState);
        for (Query* query : executed.queries) noteQuery(*query, true);
    });
}

void Context::SwapDeviceContextState(ID3DDeviceContextState* next, ID3DDeviceContextState** previous) {
    run([&] {
        setIfWanted(previous, nullptr);
        requireImmediate();
        ContextState* incoming = ownedBy(device(), unwrap<ContextState>(next));
        if (!incoming) return;
        if (!currentState_) currentState_ = makeRef<ContextState>(device(), device().level());
        handOut(previous, currentState_.get());
        if (incoming == currentState_.get()) return;
        currentState_->saved = command::SavedState(recorder_.state());
        recorder_.setState(incoming->saved.state());
        incoming->saved = command::SavedState();
        currentState_ = incoming;
        device().setLevel(incoming->level);
    });
}

void Context::setEventWhenFinished(HANDLE event) {
    device().whenFinished(device().flush(), [kept = keepEvent(event)] { SetEvent(kept.get()); });
}

void Context::Flush1(D3D11_CONTEXT_TYPE /*type*/, HANDLE event) {
    if (deferred_ || processIsExiting()) return;
    run([&] {
        const command::Ticket ticket = device().flush();
        if (device().sharesResources) device().queue().wait(ticket);
        if (event) setEventWhenFinished(event);
    });
}

HRESULT Context::Signal(ID3D11Fence* fence, UINT64 value) {
    return run([&] {
        requireImmediate();
        required(unwrap<Fence>(fence)).signalAfter(device(), device().flush(), value);
        return S_OK;
    });
}

HRESULT Context::Wait(ID3D11Fence* fence, UINT64 value) {
    return guard([&] {
        requireImmediate();
        required(unwrap<Fence>(fence)).wait(value);
    });
}

} // namespace weft::d3d11
