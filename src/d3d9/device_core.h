#pragma once

#include "d3d9/blitter.h"
#include "d3d9/device.h"
#include "d3d9/statistics.h"

namespace weft::d3d9 {

/// The parts of a device. Its methods are added by a chain of classes, one for each job: DeviceState, DeviceResources,
/// DeviceDrawing, DeviceTransfers and Device.
class DeviceCore : public ComObject<RefCounted, IDirect3DDevice9Ex, IDirect3DDevice9>, public Lingering {
public:
    explicit DeviceCore(const DeviceOrigin& origin)
        : ComObject(&origin.direct3d), origin_(origin),
          backend_(*this, *this, origin.creation.BehaviorFlags, origin.extended, readSettings()) {
        state_.softwareProcessing = backend_.softwareOnly;
    }

protected:
    IUnknown* findInterface(REFIID iid) final {
        if (iid == kWeftStatisticsId) return &statistics_;
        return isOneOf<IDirect3DDevice9Ex>(iid) && !backend_.extended ? nullptr : ComObject::findInterface(iid);
    }

    template <class Body>
    HRESULT call(const Body& body, const Subjects& subjects = {}, const char* name = __builtin_FUNCTION()) noexcept {
        return backend_.call(body, subjects, name);
    }
    template <class Body>
    HRESULT callQuickly(const Body& body, const char* name = __builtin_FUNCTION()) noexcept {
        return backend_.callQuickly(body, {}, name);
    }
    /// The body of a method that only returns something.
    template <class Result, class Value>
    HRESULT get(Result* result, const Value& value, const char* name = __builtin_FUNCTION()) noexcept {
        return call([&] { given(result) = value; }, {}, name);
    }

    [[nodiscard]] bool allowsSoftwareProcessing() const {
        return origin_.creation.BehaviorFlags &
               (D3DCREATE_SOFTWARE_VERTEXPROCESSING | D3DCREATE_MIXED_VERTEXPROCESSING);
    }

    const DeviceOrigin origin_;
    Backend backend_;
    VertexShapes shapes_;
    State state_{backend_.dirty};
    Values& values_ = state_.values;
    Pipeline pipeline_{backend_, state_};
    Blitter blitter_{backend_, pipeline_};
    Statistics statistics_{this, backend_};
    bool inScene_ = false;
};

} // namespace weft::d3d9
