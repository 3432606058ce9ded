#include "support/medley.h"

#include "support/streaming.h"

#include <algorithm>
#include <random>

namespace weft::test {
namespace {

using namespace raster;
using command::Recorder;

constexpr uint32_t kTriangles = 64;
constexpr uint32_t kCompressedSize = 32;

constexpr std::string_view kVertex = R"(vs_4_0  dcl_constantbuffer cb0[1], immediateIndexed
    dcl_input v0.xyzw  dcl_input v1.xyzw  dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw
    mov o0, v0  mul o1, v1, cb0[0]  ret)";
constexpr std::string_view kSamplingVertex = R"(vs_4_0
    dcl_sampler s0, mode_default  dcl_resource_texture2d (float,float,float,float) t0
    dcl_input v0.xyzw  dcl_input v1.xyzw  dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw
    mov o0, v0  sample_l o1, v1.xyxx, t0, s0, l(0)  ret)";
constexpr std::string_view kHull = R"(hs_5_0  hs_decls
    dcl_input_control_point_count 3  dcl_output_control_point_count 3  dcl_tessellator_domain domain_tri
    dcl_tessellator_output_primitive output_triangle_cw  dcl_tessellator_partitioning partitioning_integer
    hs_fork_phase
    dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor  dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
    dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor  dcl_output_siv o3.x, finalTriInsideTessFactor
    mov o0.x, l(2.0)  mov o1.x, l(3.0)  mov o2.x, l(1.0)  mov o3.x, l(3.0)  ret)";
constexpr std::string_view kDomain = R"(ds_5_0
    dcl_input_control_point_count 3  dcl_tessellator_domain domain_tri  dcl_input vDomain.xyz  dcl_temps 1
    dcl_input vicp[3][0].xyzw  dcl_input vicp[3][1].xyzw  dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw
    mul r0, vDomain.xxxx, vicp[0][0]  mad r0, vDomain.yyyy, vicp[1][0], r0  mad o0, vDomain.zzzz, vicp[2][0], r0
    mul o1, vDomain.xyzx, vicp[0][1]  ret)";
constexpr std::string_view kGeometry = R"(gs_4_0  dcl_input_siv v[3][0].xyzw, position  dcl_input v[3][1].xyzw
    dcl_inputprimitive triangle  dcl_outputtopology trianglestrip
    dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw  dcl_maxout 3
    mov o0, v[0][0]  mov o1, v[1][1]  emit  mov o0, v[1][0]  mov o1, v[2][1]  emit  mov o0, v[2][0]  mov o1, v[0][1]
    emit  ret)";
constexpr std::string_view kPixel = R"(ps_4_0  dcl_constantbuffer cb0[1], immediateIndexed
    dcl_sampler s0, mode_default  dcl_resource_texture2d (float,float,float,float) t0
    dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_temps 1
    sample r0, v1.xyxx, t0, s0  mad o0, r0, cb0[0], v1  ret)";
/// Sums commute, so the order of its pixels does not show.
constexpr std::string_view kSummingPixel = R"(ps_5_0  dcl_uav_raw u1
    dcl_sampler s0, mode_default  dcl_resource_texture2d (float,float,float,float) t0
    dcl_input_ps linear v1.xyzw  dcl_output o0.xyzw  dcl_temps 1
    sample r0, v1.xyxx, t0, s0  atomic_iadd u1, l(0), r0.x  mov o0, r0  ret)";
constexpr std::string_view kCompute = R"(cs_5_0  dcl_thread_group 8, 8, 1  dcl_temps 2
    dcl_constantbuffer cb0[1], immediateIndexed
    dcl_resource_texture2d (float,float,float,float) t0  dcl_uav_typed_texture2d (float,float,float,float) u0
    ld r0, vThreadID.yxzz, t0  add r0, r0, cb0[0]  frc r0, r0  store_uav_typed u0.xyzw, vThreadID.xyzz, r0)";

// The standard's distributions differ between libraries.
float unit(std::minstd_rand& random) { return static_cast<float>(random() % 4096) / 4096; }

ConstPixels pixelsOf(const void* data, uint32_t rowPitch = 0) {
    return {static_cast<const std::byte*>(data), rowPitch, 0};
}

} // namespace

struct Medley::Choices {
    Choices(const Medley& medley, uint32_t seed) {
        std::minstd_rand random(seed * 7919 + 1);
        random.discard(3);
        const uint32_t first = random() % 3;
        target = medley.textures_[first].get();
        source = medley.textures_[(first + 1 + random() % 2) % 3].get();
        constants = (random() % 2 ? medley.constants_ : medley.dynamicConstants_).get();
        std::ranges::generate(color, [&] { return unit(random); });
        call = {.count = 3 * static_cast<uint32_t>(1 + random() % 8),
                .first = 3 * static_cast<uint32_t>(random() % (kTriangles - 8))};
        const uint32_t side = random() % 2 ? medley.size_ : 1 + random() % (medley.size_ / 4);
        const uint32_t left = random() % (medley.size_ - side + 1);
        box = {left, left, 0, left + side, left + side, 1};
        noise = medley.noise_.data() + random() % 1024;
        flag = random() % 2;
    }

    View* target;
    View* source;
    Resource* constants;
    Color color{};
    DrawCall call;
    Box box;
    const std::byte* noise;
    bool flag;
};

Medley::Medley(uint32_t size)
    : size_(size), noise_(size_t{size} * size * 4 + 1024),
      compressed_(Rig::texture({.format = Format::BC1_UNORM, .width = kCompressedSize, .height = kCompressedSize})),
      depth_(Rig::texture({.format = Format::D32_FLOAT, .width = size, .height = size})),
      multisampled_(Rig::texture({.format = Format::R8G8B8A8_UNORM, .width = size, .height = size, .samples = 2})),
      sums_(makeRef<View>(*Rig::buffer(nullptr, 16),
                          ViewDesc{.format = Format::R32_UINT, .elementCount = 4, .elementSize = 4})),
      constants_(Rig::buffer(nullptr, 32)), dynamicConstants_(Rig::buffer(nullptr, 16, true)),
      streamed_(Rig::buffer(nullptr, sizeof(TestVertex) * 3 * (size < 512 ? 50 : 2000))),
      arguments_(Rig::buffer(nullptr, 16)), vertex_(Rig::shader(kVertex)),
      samplingVertex_(Rig::shader(kSamplingVertex)), hull_(Rig::shader(kHull)), domain_(Rig::shader(kDomain)),
      geometry_(streamingShader(kGeometry,
                                {.elements = {{.componentCount = 4}, {.reg = 1, .componentCount = 4, .offset = 16}},
                                 .strides = {sizeof(TestVertex)}})),
      pixel_(Rig::shader(kPixel)), summingPixel_(Rig::shader(kSummingPixel)), compute_(Rig::shader(kCompute)),
      layout_(makeRef<InputLayout>(std::vector<VertexElement>{
          {.format = Format::R32G32B32A32_FLOAT}, {.format = Format::R32G32B32A32_FLOAT, .reg = 1, .offset = 16}})),
      blend_(makeRef<BlendState>(BlendDesc{.targets = {{{.color = {Blend::SourceAlpha, Blend::InverseSourceAlpha}}}}})),
      rasterizer_(makeRef<RasterizerState>(RasterizerDesc{.cull = Cull::None})) {
    std::minstd_rand random(1);
    std::ranges::generate(noise_, [&] { return static_cast<std::byte>(random() >> 8); });
    for (Ref<View>& texture : textures_) {
        texture = Rig::texture(
            {.format = Format::R8G8B8A8_UNORM, .width = size, .height = size, .levels = 3, .randomWrites = true});
    }
    std::vector<TestVertex> vertices(size_t{kTriangles} * 3);
    for (TestVertex& vertex : vertices) {
        vertex = {{unit(random) * 2.4F - 1.2F, unit(random) * 2.4F - 1.2F, unit(random), 1},
                  {unit(random), unit(random), unit(random), unit(random)}};
    }
    vertices_ = Rig::buffer(vertices);
}

void Medley::bindDrawing(Recorder& recorder, View& target, const Choices& choices) const {
    const auto side = static_cast<float>(size_);
    recorder.setTargets({.colors = {&target}});
    recorder.setViewports(std::array{Viewport{0, 0, side, side, 0, 1}});
    recorder.setRasterizer(rasterizer_.get());
    if (choices.flag) recorder.setBlend({.state = blend_.get()});
    recorder.setInputLayout(layout_.get());
    recorder.setVertexBuffer(0, {vertices_.get(), sizeof(TestVertex), 0});
    recorder.setTopology(Topology::TriangleList);
    recorder.setShader(Stage::Vertex, vertex_.get());
    recorder.setShader(Stage::Pixel, pixel_.get());
    for (const Stage stage : {Stage::Vertex, Stage::Pixel}) {
        recorder.setConstantBuffer(stage, 0, {choices.constants});
        recorder.setView(stage, 0, choices.source);
    }
}

void Medley::drawThroughStages(Recorder& recorder, const Choices& choices) const {
    recorder.setShader(Stage::Hull, hull_.get());
    recorder.setShader(Stage::Domain, domain_.get());
    recorder.setShader(Stage::Geometry, geometry_.get());
    recorder.setTopology(static_cast<Topology>(static_cast<uint32_t>(Topology::PatchList1) + 2));
    recorder.setStreamOutput(0, {streamed_.get()});
    recorder.setFilledSize(*streamed_, 0);
    recorder.draw(choices.call);
}

void Medley::play(Recorder& recorder, uint32_t move, uint32_t seed) const {
    const Choices choices(*this, seed);
    const auto& [target, source, constants, color, call, box, noise, flag] = choices;
    recorder.setState({});
    bindDrawing(recorder, *target, choices);
    switch (move) {
    case 0:
        if (const auto mapped = recorder.map(*dynamicConstants_, 0, command::MapMode::Discard, true))
            std::memcpy(mapped->data, color.data(), sizeof color);
        break;
    case 1:
        recorder.update(*constants_, 0, {0, 0, 0, flag ? 32U : 16U, 1, 1}, pixelsOf(std::array{color, color}.data()));
        break;
    case 2: recorder.clearColor(*target, color); break;
    case 3: recorder.update(target->resource(), 0, box, pixelsOf(noise, size_ * 4)); break;
    case 4: recorder.draw(call); break;
    case 5:
        recorder.setShader(Stage::Vertex, samplingVertex_.get());
        recorder.draw(call);
        break;
    case 6: recorder.copy(target->resource(), 0, {}, source->resource(), 0, box); break;
    case 7:
        recorder.setTargets({});
        recorder.setShader(Stage::Compute, compute_.get());
        recorder.setConstantBuffer(Stage::Compute, 0, {constants});
        recorder.setView(Stage::Compute, 0, source);
        recorder.setComputeUav(0, target);
        recorder.dispatch({box.right / 8, box.right / 8, 1});
        break;
    case 8:
        recorder.setShader(Stage::Pixel, summingPixel_.get());
        recorder.setGraphicsUav(1, sums_.get());
        recorder.draw({.count = 3, .first = call.first});
        if (flag) recorder.copy(target->resource(), 0, {}, target->resource(), 1, {0, 0, 0, 4, 4, 1});
        break;
    case 9: drawThroughStages(recorder, choices); break;
    case 10:
        recorder.setVertexBuffer(0, {streamed_.get(), sizeof(TestVertex), 0});
        recorder.drawAuto();
        break;
    case 11:
        recorder.setTargets({.colors = {target}, .depthStencil = depth_.get()});
        recorder.begin(*predicate_);
        recorder.draw({.count = 3, .first = call.first});
        recorder.end(*predicate_);
        recorder.setPredication({predicate_.get(), flag});
        recorder.draw(call);
        break;
    case 12:
        if (flag) recorder.generateMips(*target);
        if (!flag) recorder.blit(*target, *compressed_);
        break;
    case 13:
        recorder.update(compressed_->resource(), 0, {0, 0, 0, kCompressedSize, flag ? kCompressedSize : 8, 1},
                        pixelsOf(noise, kCompressedSize * 2));
        recorder.setView(Stage::Pixel, 0, compressed_.get());
        recorder.draw(call);
        break;
    case 14:
        recorder.setTargets({.colors = {multisampled_.get()}});
        recorder.draw(call);
        recorder.resolve(target->resource(), 0, multisampled_->resource(), 0, Format::R8G8B8A8_UNORM);
        break;
    default:
        recorder.update(*arguments_, 0, {0, 0, 0, 12, 1, 1}, pixelsOf(std::array{call.count, 2U, call.first}.data()));
        recorder.drawIndirect(*arguments_, 0, false);
    }
}

void Medley::reset(Recorder& recorder) const {
    recorder.setState({});
    for (const Ref<View>& texture : textures_) {
        recorder.clearColor(*texture, {0.1F, 0.2F, 0.3F, 0.4F});
        recorder.generateMips(*texture);
    }
    recorder.clearColor(*multisampled_, {});
    recorder.clearDepthStencil(*depth_, 0.5F, std::nullopt);
    recorder.clearBits(*sums_, {});
    recorder.setFilledSize(*streamed_, 0);
    recorder.update(compressed_->resource(), 0, compressed_->resource().layout().bounds(0),
                    pixelsOf(noise_.data(), kCompressedSize * 2));
    play(recorder, 0, 0);
    play(recorder, 1, 0);
}

std::vector<std::byte> Medley::read(Rig& rig) const {
    rig->setState({});
    std::vector<std::byte> all;
    for (const Ref<View>& view : {textures_[0], textures_[1], textures_[2], depth_, sums_}) {
        const std::vector<std::byte> bytes = rig.readBytes(view->resource());
        all.insert(all.end(), bytes.begin(), bytes.end());
    }
    return all;
}

} // namespace weft::test
