#pragma once

#include "world.h"

namespace bench {

/// The court at night as a deferred renderer draws it. The scene that uses this adds up the lamps' light.
class GBuffer {
public:
    GBuffer(const Stage& stage, float detail, int lamps);

    /// Draws the surfaces, and moves the lamps.
    void fill(float seconds) const;
    /// Adds moonlight to the lamps' light, and maps the tones to the stage.
    void compose(const TextureView& lampLight) const;

    [[nodiscard]] const World& world() const { return world_; }
    [[nodiscard]] UINT lampCount() const { return static_cast<UINT>(orbits_.size()); }
    /// Colour with gloss, normal in view space, depth, and the lamps. A lamp is two rows: position in view space with
    /// reach, then colour.
    [[nodiscard]] std::array<ID3D11ShaderResourceView*, 4> views() const {
        return {colour_.view.Get(), normals_.view.Get(), stage_.depth.view.Get(), lamps_.view().Get()};
    }

private:
    struct Orbit {
        float phase, radius, height;
        float speed, reach, hue;
    };

    const Stage& stage_;
    World world_;
    Court court_;
    Target colour_, normals_;
    Pipeline filling_, composing_;
    Table lamps_;
    std::vector<Orbit> orbits_;
};

} // namespace bench
