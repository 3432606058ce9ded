#pragma once

#include "kit/material.h"
#include "kit/mesh.h"

namespace kit {

/// One thing in a scene. `Look` is what its shaders' per-object constant buffer holds.
template <class Look>
struct BasicProp {
    const Mesh* mesh;
    const Material* material;
    Look look;

    void draw(Context& context, const Constants<Look>& constants) const {
        constants.set(context, look);
        material->bind(context);
        mesh->bind(context);
        mesh->draw(context);
    }
};

} // namespace kit
