// A school of 1,000 fish in one instanced draw: a million tiny triangles, skinned with four bones a vertex.

#include "world.h"

#include <bytecode.h>

namespace bench {
namespace {

constexpr int kFish = 1000;
// shaders/crowd.hlsl has these two as well.
constexpr int kBones = 8;
constexpr int kRowsPerBone = 3;

struct SkinnedVertex {
    vec3 position;
    vec3 normal;
    vec2 uv;
    glm::vec<4, uint8_t> bones;
    Pixel weights;
};

constexpr std::array kSkinnedLayout{
    attribute("POSITION", DXGI_FORMAT_R32G32B32_FLOAT), attribute("NORMAL", DXGI_FORMAT_R32G32B32_FLOAT),
    attribute("TEXCOORD", DXGI_FORMAT_R32G32_FLOAT), attribute("BLENDINDICES", DXGI_FORMAT_R8G8B8A8_UINT),
    attribute("BLENDWEIGHT", DXGI_FORMAT_R8G8B8A8_UNORM)};

/// Turns a point of a sphere into one of a fish whose nose is at y = 1. Its weights are a cubic B-spline's.
SkinnedVertex fishVertex(const Vertex& vertex) {
    const float along = vertex.uv.y;
    const float tail = glm::smoothstep(0.72F, 0.95F, along);
    const vec3 girth(0.16F * (1 - 0.8F * tail), 1, 0.36F * (1 - along * along) + 1.1F * tail);
    const float span = along * 0.999F * (kBones - 3);
    const float t = glm::fract(span);
    const float u = 1 - t;
    Pixel weights = toPixel(vec4(u * u * u, 0, 4 - 6 * u * u + 3 * u * u * u, t * t * t) / 6.0F);
    weights.y = 255 - weights.x - weights.z - weights.w;
    return {vec3(vertex.position.x, 1 - 2 * along, vertex.position.z) * girth, glm::normalize(vertex.normal / girth),
            vertex.uv * vec2(0.25F, 0.5F), glm::ivec4(0, 1, 2, 3) + static_cast<int>(span), weights};
}

class CrowdScene final : public Scene {
public:
    explicit CrowdScene(const Stage& stage)
        : context_(stage.gpu.context()), world_(stage), scales_(stage.gpu, wovenMetal, 128),
          pipeline_(stage.gpu, {bytecode::fishVs, bytecode::fishPs, kSkinnedLayout}),
          bones_(stage.gpu, stage.scaled(kFish) * kBones * kRowsPerBone) {
        const Shape body = sphere({20, 25});
        std::vector<SkinnedVertex> vertices(body.vertices.size());
        std::ranges::transform(body.vertices, vertices.begin(), fishVertex);
        const std::vector<uint16_t> indices(body.indices.begin(), body.indices.end());
        vertices_ = stage.gpu.immutableBuffer(std::as_bytes(std::span(vertices)), D3D11_BIND_VERTEX_BUFFER);
        indices_ = stage.gpu.immutableBuffer(std::as_bytes(std::span(indices)), D3D11_BIND_INDEX_BUFFER);
        indexCount_ = static_cast<UINT>(indices.size());
        Random random(9);
        for (int i = 0; i < stage.scaled(kFish); ++i) orbits_.push_back(random.between({0, 5, -7}, {kTurn, 21, 7}));
    }

    void draw(float seconds) override {
        rows_.clear();
        for (const vec3 orbit : orbits_) addSkeleton(orbit, seconds);
        bones_.set(context_, rows_);
        world_.beginFrame({{0, 12, -36}, {0, -3, 0}}, seconds);
        pipeline_.bind(context_);
        scales_.bind(context_);
        context_.VSSetShaderResources(2, 1, bones_.view().GetAddressOf());
        bindVertices(context_, vertices_, sizeof(SkinnedVertex));
        context_.IASetIndexBuffer(indices_.Get(), DXGI_FORMAT_R16_UINT, 0);
        context_.DrawIndexedInstanced(indexCount_, static_cast<UINT>(orbits_.size()), 0, 0, 0);
    }

private:
    /// The orbit is a starting angle, a radius and a height.
    void addSkeleton(vec3 orbit, float seconds) {
        const float angle = orbit.x + 3 * seconds / orbit.y;
        const vec3 outward = onCircle(angle, 1);
        const vec3 ahead = glm::cross(outward, kUp);
        const vec3 centre = outward * orbit.y + kUp * orbit.z;
        for (int bone = 0; bone < kBones; ++bone) {
            const float along = static_cast<float>(bone) / kBones;
            // A smooth wave that costs no trigonometry, so that the time goes to Direct3D.
            const float phase = 2 * glm::fract(1.5F * seconds + 9 * orbit.x - along) - 1;
            const float swing = 1.6F * along * phase * (1 - std::abs(phase));
            const vec3 forward = glm::normalize(ahead - swing * outward);
            const vec3 side = glm::cross(forward, kUp);
            const vec3 origin = centre + 0.3F * swing * outward;
            for (int row = 0; row < kRowsPerBone; ++row)
                rows_.emplace_back(side[row], forward[row], kUp[row], origin[row]);
        }
    }

    Context& context_;
    World world_;
    Material scales_;
    Pipeline pipeline_;
    Table bones_;
    Buffer vertices_, indices_;
    UINT indexCount_;
    std::vector<vec3> orbits_;
    std::vector<vec4> rows_;
};

const Registration<CrowdScene> kRegistration("crowd");

} // namespace
} // namespace bench
