#pragma once

#include "harness/harness.h"
#include "kit/gpu9.h"
#include "kit/window.h"

namespace bench::d3d9 {

using namespace kit::d3d9;

/// What a Direct3D 9 scene draws with. It outlives the scene, which draws between BeginScene and EndScene.
struct Stage : Request {
    Window window;
    Gpu gpu;

    explicit Stage(const Request& request)
        : Request(request), window("Weft's benchmark", size), gpu(window.handle(), size) {}
};

template <class ConcreteScene>
using Registration = BasicRegistration<Stage, ConcreteScene>;

} // namespace bench::d3d9
