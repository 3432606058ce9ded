#pragma once

#include "world.h"

namespace bench {

/// A ring of 10,000 tumbling crates and stones, each a draw with its own constants and texture.
class Debris {
public:
    explicit Debris(const Stage& stage);

    void beginFrame(float seconds);
    /// Draws one of `parts` equal parts, on a context with any state. Threads may do this at once.
    void draw(Context& context, size_t part, size_t parts) const;

private:
    struct Piece {
        vec3 position;
        vec4 tint;
        size_t tumble;
        size_t texture;
    };

    /// The pieces share a few tumbling motions, so that the time goes to Direct3D and not to trigonometry.
    struct Tumble {
        vec3 axis;
        float speed;
        float size;
        mat4 now;
    };

    World world_;
    std::array<Mesh, 3> meshes_;
    std::vector<TextureView> textures_;
    std::vector<Tumble> tumbles_;
    std::vector<Piece> pieces_;
};

} // namespace bench
