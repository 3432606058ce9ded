#include "support/rig.h"

#include "shader/dxbc.h"
#include "support/assembler.h"

namespace weft::test {

using namespace raster;
using command::Recorder;

namespace {

Settings withIsa(Settings settings) {
    if (settings.isa.empty()) settings.isa = readSettings().isa;
    return settings;
}

} // namespace

Rig::Rig(Settings settings) : queue_(withIsa(std::move(settings))), recorder_(queue_) {}

Ref<Shader> Rig::shader(std::string_view listing) { return makeRef<Shader>(shader::parseDxbc(assemble(listing))); }

Ref<View> Rig::texture(const ResourceDesc& desc, const void* texels) {
    const Ref<Resource> resource = makeRef<Resource>(desc);
    if (texels) {
        const Extent extent = resource->layout().extent(resource->layout().bounds(0));
        resource->initialize(0,
                             {static_cast<const std::byte*>(texels), extent.rowBytes, extent.rowBytes * extent.rows});
    }
    return makeRef<View>(
        *resource, ViewDesc{.format = desc.format, .levelCount = desc.levels, .layerCount = desc.layers * desc.depth});
}

Ref<Resource> Rig::buffer(const void* bytes, size_t size, bool mappable) {
    Ref<Resource> resource =
        makeRef<Resource>(ResourceDesc{.width = static_cast<uint32_t>(size), .mappable = mappable});
    if (bytes) resource->initialize(0, {static_cast<const std::byte*>(bytes)});
    return resource;
}

void Rig::prepare(Recorder& recorder, View* color, View* depth) {
    static const Ref<Shader> kVertexShader = shader(R"(vs_4_0
        dcl_input v0.xyzw  dcl_input v1.xyzw  dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw
        mov o0, v0  mov o1, v1  ret)");
    static const Ref<Shader> kPixelShader =
        shader("ps_4_0  dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  mov o0, v1  ret");
    const ResourceDesc& desc = (color ? color : depth)->resource().desc();
    const Viewport viewport{0, 0, static_cast<float>(desc.width), static_cast<float>(desc.height), 0, 1};
    recorder.setTargets({.colors = {color}, .depthStencil = depth});
    recorder.setViewports({&viewport, 1});
    recorder.setShader(Stage::Vertex, kVertexShader.get());
    recorder.setShader(Stage::Pixel, kPixelShader.get());
    setRasterizer(recorder, {.cull = Cull::None});
}

void Rig::setVertices(Recorder& recorder, gsl::span<const TestVertex> vertices) {
    static const Ref<InputLayout> kLayout = makeRef<InputLayout>(std::vector<VertexElement>{
        {.format = Format::R32G32B32A32_FLOAT}, {.format = Format::R32G32B32A32_FLOAT, .reg = 1, .offset = 16}});
    recorder.setInputLayout(kLayout.get());
    recorder.setVertexBuffer(0, {buffer(vertices).get(), sizeof(TestVertex), 0});
}

void Rig::draw(Recorder& recorder, gsl::span<const TestVertex> vertices, Topology topology) {
    setVertices(recorder, vertices);
    recorder.setTopology(topology);
    recorder.draw({.count = static_cast<uint32_t>(vertices.size())});
}

void Rig::fill(Recorder& recorder, const Color& color, float depth) {
    const auto corner = [&](float x, float y) { return TestVertex{{x, y, depth, 1}, color}; };
    draw(recorder, std::array{corner(-1, 1), corner(1, 1), corner(-1, -1), corner(1, -1)}, Topology::TriangleStrip);
}

void Rig::setBlend(Recorder& recorder, const BlendEquation& equation) {
    BlendDesc desc;
    desc.targets.fill({equation, equation});
    recorder.setBlend({.state = makeRef<BlendState>(desc).get()});
}

void Rig::setDepthStencil(Recorder& recorder, const DepthStencilDesc& desc, uint32_t reference) {
    recorder.setDepthStencil({makeRef<DepthStencilState>(desc).get(), reference});
}

void Rig::setRasterizer(Recorder& recorder, const RasterizerDesc& desc) {
    recorder.setRasterizer(makeRef<RasterizerState>(desc).get());
}

void Rig::setPixelShader(Recorder& recorder, std::string_view listing) {
    recorder.setShader(Stage::Pixel, shader(listing).get());
}

std::vector<std::byte> Rig::readBytes(Resource& resource, uint32_t subresource) {
    ResourceDesc desc = resource.desc();
    desc.mappable = true;
    const Ref<Resource> staging = makeRef<Resource>(desc);
    const Box box = resource.layout().bounds(subresource);
    recorder_.copy(*staging, subresource, {}, resource, subresource, box);
    const Pixels mapped = *recorder_.map(*staging, subresource, command::MapMode::Read, true);
    if (queue_.failed()) throw std::runtime_error("the queue failed");
    const Extent extent = resource.layout().extent(box);
    std::vector<std::byte> bytes(size_t{extent.rowBytes} * extent.rows * extent.slices);
    packPixels({mapped.data, mapped.rowPitch, mapped.slicePitch}, extent, bytes.data());
    return bytes;
}

command::QueryResult Rig::result(command::Query& query) {
    queue_.wait(recorder_.flush());
    return recorder_.poll(query).value();
}

} // namespace weft::test
