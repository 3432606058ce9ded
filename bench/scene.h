#pragma once

#include "harness/harness.h"
#include "kit/gpu.h"

namespace bench {

/// What a Direct3D 11 scene draws with and to. It outlives the scene.
struct Stage : Request {
    Gpu gpu;
    Target colour;
    Target depth;

    explicit Stage(const Request& request)
        : Request(request), colour(gpu.colourTarget(size)), depth(gpu.depthTarget(size)) {}
};

template <class ConcreteScene>
using Registration = BasicRegistration<Stage, ConcreteScene>;

} // namespace bench
