#pragma once

#include "kit/pipeline.h"
#include "scene.h"

#include <array>
#include <string_view>

namespace bench {

struct Box {
    vec2 corner;
    vec2 size;
};

/// Draws 2D shapes as immediate-mode GUI libraries do: one stream of blended, textured quads, with a new draw
/// wherever the scissor or the texture changes.
class Canvas {
public:
    /// The canvas's own units, which are stretched over the target.
    static constexpr vec2 kSize{1280, 720};

    explicit Canvas(const Stage& stage);

    void clipTo(const Box& box);
    void fill(const Box& box, Pixel colour);
    void picture(const Box& box, const TextureView& texture);
    /// Printable ASCII only.
    void text(vec2 corner, std::string_view characters, Pixel colour);

    /// Clears the stage, and draws what was added since the last time.
    void drawFrame();

    /// One of `count` places in a grid at the top left, half as wide as the canvas.
    static Box gridCell(int index, int count);

private:
    struct Corner {
        vec2 position;
        vec2 uv;
        Pixel colour;
    };

    struct Batch {
        D3D11_RECT scissor;
        ID3D11ShaderResourceView* texture;
        UINT quads;
    };

    void addQuad(const Box& box, const Box& uv, Pixel colour, const TextureView& texture);
    void reserveBuffers(size_t quads);

    const Stage& stage_;
    Pipeline pipeline_;
    Constants<mat4> projection_;
    Com<ID3D11SamplerState> sampler_;
    TextureView font_;
    std::array<float, 128> advances_{};
    Buffer vertices_;
    Buffer indices_;
    size_t capacity_ = 0;

    D3D11_RECT scissor_{};
    std::vector<Corner> corners_;
    std::vector<Batch> batches_;
};

} // namespace bench
