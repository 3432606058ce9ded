#pragma once

#include "command/recorder.h"
#include "raster/shader.h"

#include <cstring>
#include <string_view>

namespace weft::test {

using raster::Format;
using Color = std::array<float, 4>;

/// A position in clip space and four values, as `Rig::draw` feeds them to v0 and v1.
struct TestVertex {
    std::array<float, 4> position{};
    Color value{};
};

/// A device without its API: a queue, its immediate recorder, and shorthands for tests.
class Rig {
public:
    /// Where the settings name no instruction set, WEFT_ISA does.
    explicit Rig(Settings settings = {});

    command::Queue& queue() { return queue_; }
    command::Recorder* operator->() { return &recorder_; }
    command::Recorder& operator*() { return recorder_; }

    static Ref<raster::Shader> shader(std::string_view listing);
    /// A view of all of a new texture. `texels` are the packed rows of its first subresource.
    static Ref<raster::View> texture(const raster::ResourceDesc& desc, const void* texels = nullptr);
    static Ref<raster::Resource> buffer(const void* bytes, size_t size, bool mappable = false);
    template <class Range>
    static Ref<raster::Resource> buffer(const Range& values) {
        return buffer(std::data(values), std::size(values) * sizeof(*std::data(values)));
    }

    /// Binds the targets, a viewport of their size, no culling, and shaders that draw the vertices' values as colours.
    static void prepare(command::Recorder& recorder, raster::View* color, raster::View* depth = nullptr);
    static void setVertices(command::Recorder& recorder, gsl::span<const TestVertex> vertices);
    static void draw(command::Recorder& recorder, gsl::span<const TestVertex> vertices,
                     raster::Topology topology = raster::Topology::TriangleList);
    /// Covers the viewport.
    static void fill(command::Recorder& recorder, const Color& color, float depth = 0.5F);
    static void setBlend(command::Recorder& recorder, const raster::BlendEquation& equation);
    static void setDepthStencil(command::Recorder& recorder, const raster::DepthStencilDesc& desc,
                                uint32_t reference = 0);
    static void setRasterizer(command::Recorder& recorder, const raster::RasterizerDesc& desc);
    static void setPixelShader(command::Recorder& recorder, std::string_view listing);

    /// The packed rows of a subresource. Each sample's follow the last's.
    std::vector<std::byte> readBytes(raster::Resource& resource, uint32_t subresource = 0);
    template <class T = uint32_t>
    std::vector<T> read(const Ref<raster::View>& view, uint32_t subresource = 0) {
        const std::vector<std::byte> bytes = readBytes(view->resource(), subresource);
        std::vector<T> values(bytes.size() / sizeof(T));
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }
    command::QueryResult result(command::Query& query);

private:
    command::Queue queue_;
    command::Recorder recorder_;
};

} // namespace weft::test
