#pragma once

#include "kit/pipeline.h"
#include "kit/shapes.h"

#include <array>

namespace kit {

inline constexpr std::array kVertexLayout{
    attribute("POSITION", DXGI_FORMAT_R32G32B32_FLOAT), attribute("NORMAL", DXGI_FORMAT_R32G32B32_FLOAT),
    attribute("TANGENT", DXGI_FORMAT_R32G32B32_FLOAT), attribute("TEXCOORD", DXGI_FORMAT_R32G32_FLOAT)};

/// A shape in vertex and index buffers.
class Mesh {
public:
    Mesh(const Gpu& gpu, const Shape& shape)
        : vertices_(gpu.immutableBuffer(std::as_bytes(std::span(shape.vertices)), D3D11_BIND_VERTEX_BUFFER)),
          indices_(gpu.immutableBuffer(std::as_bytes(std::span(shape.indices)), D3D11_BIND_INDEX_BUFFER)),
          indexCount_(static_cast<UINT>(shape.indices.size())) {}

    void bind(Context& context) const {
        bindVertices(context, vertices_, sizeof(Vertex));
        context.IASetIndexBuffer(indices_.Get(), DXGI_FORMAT_R32_UINT, 0);
    }
    /// The mesh must be bound.
    void draw(Context& context) const { context.DrawIndexed(indexCount_, 0, 0); }
    void drawInstances(Context& context, UINT count) const {
        context.DrawIndexedInstanced(indexCount_, count, 0, 0, 0);
    }

private:
    Buffer vertices_;
    Buffer indices_;
    UINT indexCount_;
};

} // namespace kit
