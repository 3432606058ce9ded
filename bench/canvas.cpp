#include "canvas.h"

#include "kit/texture.h"

#include <bytecode.h>
#include <stb_easy_font.h>

namespace bench {
namespace {

constexpr std::array kCornerLayout{attribute("POSITION", DXGI_FORMAT_R32G32_FLOAT),
                                   attribute("TEXCOORD", DXGI_FORMAT_R32G32_FLOAT),
                                   attribute("COLOR", DXGI_FORMAT_R8G8B8A8_UNORM)};

// The atlas has a cell for each ASCII code. Cell 0 is solid, for untextured shapes.
constexpr int kCell = 16;
constexpr int kAtlasSide = 256;
constexpr float kGlyphScale = 1.25F;

ivec2 cellOf(char character) { return ivec2(character % 16, character / 16) * kCell; }

/// Draws a character's strokes, smoothed, and returns its width.
float drawGlyph(Image& atlas, char character) {
    struct StrokeCorner {
        vec3 position;
        Pixel colour;
    };
    std::array<std::array<StrokeCorner, 4>, 32> strokes{};
    std::string text(1, character);
    const int count = stb_easy_font_print(0, 0, text.data(), nullptr, strokes.data(), sizeof(strokes));
    for (int i = 0; i < kCell * kCell; ++i) {
        const ivec2 texel(i % kCell, i / kCell);
        float coverage = 0;
        for (const auto& stroke : std::span(strokes).first(count)) {
            const vec2 overlap = glm::min(vec2(stroke[2].position) * kGlyphScale, vec2(texel + 1)) -
                                 glm::max(vec2(stroke[0].position) * kGlyphScale, vec2(texel));
            coverage += std::max(overlap.x, 0.0F) * std::max(overlap.y, 0.0F);
        }
        atlas.at(cellOf(character) + texel) = toPixel({1, 1, 1, coverage});
    }
    return std::ceil(static_cast<float>(stb_easy_font_width(text.data())) * kGlyphScale);
}

} // namespace

Canvas::Canvas(const Stage& stage)
    : stage_(stage), pipeline_(stage.gpu, {.vertexShader = bytecode::canvasVs,
                                           .pixelShader = bytecode::spritePs,
                                           .layout = kCornerLayout,
                                           .blend = Blend::Alpha,
                                           .depth = Depth::Off,
                                           .cull = D3D11_CULL_NONE,
                                           .scissor = true}),
      projection_(stage.gpu), sampler_(stage.gpu.sampler(D3D11_TEXTURE_ADDRESS_CLAMP)) {
    Image atlas = paint(ivec2(kAtlasSide), [](ivec2 texel) { return vec4(1, 1, 1, texel / kCell == ivec2(0)); });
    for (char character = ' '; character <= '~'; ++character) advances_.at(character) = drawGlyph(atlas, character);
    font_ = makeTexture(stage.gpu, atlas, DXGI_FORMAT_R8G8B8A8_UNORM);
}

void Canvas::clipTo(const Box& box) {
    const vec2 stretch = vec2(stage_.colour.size) / kSize;
    const ivec2 from = glm::max(box.corner * stretch, 0.0F);
    const ivec2 to = (box.corner + box.size) * stretch;
    scissor_ = {from.x, from.y, to.x, to.y};
    batches_.push_back({scissor_, nullptr, 0});
}

void Canvas::fill(const Box& box, Pixel colour) { addQuad(box, {vec2(kCell / 2.0F / kAtlasSide), {}}, colour, font_); }

void Canvas::picture(const Box& box, const TextureView& texture) { addQuad(box, {{}, vec2(1)}, Pixel(255), texture); }

void Canvas::text(vec2 corner, std::string_view characters, Pixel colour) {
    for (const char character : characters) {
        const vec2 size(advances_.at(character), kCell - 3);
        const Box uv{vec2(cellOf(character)) / vec2(kAtlasSide), size / vec2(kAtlasSide)};
        if (character != ' ') addQuad({corner, size}, uv, colour, font_);
        corner.x += size.x;
    }
}

void Canvas::addQuad(const Box& box, const Box& uv, Pixel colour, const TextureView& texture) {
    if (batches_.empty() || batches_.back().texture != texture.Get()) batches_.push_back({scissor_, texture.Get(), 0});
    ++batches_.back().quads;
    for (const vec2 corner : {vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 1)})
        corners_.push_back({box.corner + corner * box.size, uv.corner + corner * uv.size, colour});
}

void Canvas::reserveBuffers(size_t quads) {
    if (quads <= capacity_) return;
    capacity_ = quads + quads / 4;
    std::vector<uint32_t> indices;
    for (uint32_t first = 0; first < 4 * capacity_; first += 4)
        indices.insert(indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
    indices_ = stage_.gpu.immutableBuffer(std::as_bytes(std::span(indices)), D3D11_BIND_INDEX_BUFFER);
    vertices_ = stage_.gpu.dynamicBuffer(4 * capacity_ * sizeof(Corner), D3D11_BIND_VERTEX_BUFFER);
}

Box Canvas::gridCell(int index, int count) {
    const auto columns = static_cast<int>(std::ceil(std::sqrt(count)));
    const vec2 size = glm::max(glm::floor(kSize / vec2(ivec2(2 * columns))), 1.0F);
    return {vec2(index % columns, index / columns) * size, size};
}

void Canvas::drawFrame() {
    Context& context = stage_.gpu.context();
    constexpr vec4 kBackground(0.2F, 0.27F, 0.33F, 1);
    context.ClearRenderTargetView(stage_.colour.colour.Get(), &kBackground.x);
    drawTo(context, stage_.size, stage_.colour.colour.Get());
    if (corners_.empty()) return;
    reserveBuffers(corners_.size() / 4);
    upload(context, vertices_, std::as_bytes(std::span(corners_)));
    projection_.set(context, glm::orthoLH_ZO(0.0F, kSize.x, kSize.y, 0.0F, -1.0F, 1.0F));
    projection_.bind(context, 0);
    pipeline_.bind(context);
    bindVertices(context, vertices_, sizeof(Corner));
    context.IASetIndexBuffer(indices_.Get(), DXGI_FORMAT_R32_UINT, 0);
    context.PSSetSamplers(0, 1, sampler_.GetAddressOf());
    UINT firstQuad = 0;
    for (const Batch& batch : batches_) {
        if (batch.quads == 0) continue;
        context.RSSetScissorRects(1, &batch.scissor);
        bindTextures(context, 0, {batch.texture});
        context.DrawIndexed(6 * batch.quads, 6 * firstQuad, 0);
        firstQuad += batch.quads;
    }
    corners_.clear();
    batches_.clear();
}

} // namespace bench
