#include "support/hostile_scene.h"

#include "support/random_function.h"

#include <bit>

namespace weft::test {
namespace {

using namespace raster;
using shader::Dimension;
using shader::InputPrimitive;
using enum format::Format;

constexpr size_t kAlignment = 64;
constexpr uint32_t kAttributes = 8;

/// A worker may keep its frames for longer than a scene lives.
GuardedMemory& frameMemory() {
    static GuardedMemory& memory = *new GuardedMemory;
    return memory;
}

const Ref<Shader>& copyingVertexShader() {
    static const Ref<Shader> kShader = [] {
        std::string text = "vs_4_0  dcl_input v0.xyzw  dcl_output_siv o0.xyzw, position  mov o0, v0";
        for (char i = '1'; i < char{'0' + kAttributes}; ++i)
            text += std::string("  dcl_input v") + i + ".xyzw  dcl_output o" + i + ".xyzw  mov o" + i + ", v" + i;
        return Rig::shader(text);
    }();
    return kShader;
}

/// The stage that goes with a hull or a domain shader.
Ref<Shader> partnerOf(const shader::Program& program) {
    const std::string domain =
        std::array{"isoline", "tri", "quad"}.at(static_cast<size_t>(program.tessellator.domain) - 1);
    if (program.stage == Stage::Hull) {
        return Rig::shader("ds_5_0  dcl_tessellator_domain domain_" + domain + "  dcl_input_control_point_count " +
                           std::to_string(std::max(program.outputControlPointCount, 1U)) + R"(
            dcl_input vDomain.xy  dcl_input vicp[1][0].xyzw  dcl_input vpc0.xyzw
            dcl_output_siv o0.xyzw, position  dcl_output o1.xyzw
            add o0, vicp[0][0], vDomain.xyxy  mov o1, vpc0  ret)");
    }
    const std::string count = std::to_string(program.inputVertexCount);
    std::string text = "hs_5_0  hs_decls  dcl_tessellator_domain domain_" + domain +
                       "  dcl_input_control_point_count " + count + "  dcl_output_control_point_count " + count +
                       "  dcl_tessellator_partitioning partitioning_integer  dcl_tessellator_output_primitive output_" +
                       (domain == "isoline" ? "line" : "triangle_cw") + "  hs_fork_phase";
    // Those of the other domains are ordinary constants.
    constexpr std::array kFactors{"QuadUeq0Edge", "QuadVeq0Edge", "QuadUeq1Edge", "QuadVeq1Edge",
                                  "QuadUInside",  "QuadVInside",  "TriUeq0Edge",  "TriVeq0Edge",
                                  "TriWeq0Edge",  "TriInside",    "LineDetail",   "LineDensity"};
    for (size_t i = 0; i < kFactors.size(); ++i) {
        const std::string output = " o" + std::to_string(i) + ".x, ";
        text += "  dcl_output_siv" + output + "final" + kFactors[i] + "TessFactor";
        text += "  mov" + output + "l(3.0)";
    }
    return Rig::shader(text);
}

Topology topologyFor(const shader::Program& program) {
    const bool takesPatches = program.stage == Stage::Hull || program.stage == Stage::Domain ||
                              program.inputPrimitive >= InputPrimitive::Patch1;
    if (takesPatches)
        return Topology{static_cast<uint32_t>(Topology::PatchList1) + std::max(program.inputVertexCount, 1U) - 1};
    switch (program.inputPrimitive) {
    case InputPrimitive::Point: return Topology::PointList;
    case InputPrimitive::Line: return Topology::LineStrip;
    case InputPrimitive::LineAdjacency: return Topology::LineListAdjacency;
    case InputPrimitive::TriangleAdjacency: return Topology::TriangleStripAdjacency;
    default: return Topology::TriangleStrip;
    }
}

} // namespace

HostileScene::HostileScene(const Settings& settings)
    : usualMemory_(std::pmr::set_default_resource(&frameMemory())), rig_(settings) {}

HostileScene::~HostileScene() { std::pmr::set_default_resource(usualMemory_); }

uint32_t HostileScene::hostileWord() {
    switch (below(6)) {
    case 0: return below(80) - 8;
    case 1: return std::bit_cast<uint32_t>(static_cast<float>(below(49)) / 16 - 1);
    case 2: return (1U << below(32)) - below(5);
    case 3: return oneOf({0x7fc00000U, 0xffc00000U, 0x3f7fffffU, 0xb3000000U, 0x4b000000U, 0xcf000000U});
    default: return randomWord(random_);
    }
}

Resource& HostileScene::resource(const ResourceDesc& desc) {
    Resource& made = *resources_.emplace_back(makeRef<Resource>(desc));
    const uint32_t size = made.layout().size();
    auto* const data = static_cast<std::byte*>(memory_.allocate(size, kAlignment));
    for (uint32_t offset = 0; offset < size; offset += 4) {
        const uint32_t word = hostileWord();
        std::memcpy(data + offset, &word, std::min(size - offset, 4U));
    }
    made.replayed().storage.data = data;
    data_.emplace_back(data, size);
    return made;
}

Ref<View> HostileScene::view(shader::ResourceDeclaration declared, bool written) {
    if (below(16) == 0) return nullptr;
    if (below(8) == 0) declared = {static_cast<Dimension>(1 + below(12)), 4 + below(8) * 4};
    const Dimension dimension = declared.dimension;
    Format format = oneOf({R8_UNORM, R16_FLOAT, R32_UINT, R32_UINT, R32_FLOAT, R8G8B8A8_UNORM, R8G8B8A8_UNORM,
                           R11G11B10_FLOAT, R16G16B16A16_FLOAT, R32G32_SINT, R32G32B32A32_FLOAT});
    if (!written && below(8) == 0) format = R32G32B32_FLOAT;
    if (dimension == Dimension::Buffer || dimension >= Dimension::RawBuffer) {
        if (dimension != Dimension::Buffer) format = dimension == Dimension::RawBuffer ? R32_TYPELESS : UNKNOWN;
        const uint32_t size = format == UNKNOWN ? declared.stride : format::info(format).bytes;
        const uint32_t first = below(2) * 4;
        const uint32_t count = 1 + below(size > 64 ? 3 : 64);
        return makeRef<View>(
            resource({.width = (first + count) * size, .randomWrites = written}),
            ViewDesc{.format = format, .firstElement = first, .elementCount = count, .elementSize = size});
    }

    const bool isLine = dimension == Dimension::Texture1D || dimension == Dimension::Texture1DArray;
    const bool isCube = dimension == Dimension::Cube || dimension == Dimension::CubeArray;
    const bool multisampled =
        !written && (dimension == Dimension::Texture2DMs || dimension == Dimension::Texture2DMsArray);
    const auto extent = [&] { return oneOf({1U, 2U, 3U, 8U, 13U, 16U}); };
    ResourceDesc desc{
        .format = format, .width = extent(), .samples = multisampled ? 1U << below(4) : 1, .randomWrites = written};
    desc.height = isLine ? 1 : isCube ? desc.width : extent();
    if (dimension == Dimension::Texture3D) desc.depth = 1 + below(5);
    if (dimension >= Dimension::Texture1DArray) desc.layers = 1 + below(3);
    if (isCube) desc.layers *= 6;
    if (!multisampled) desc.levels = 1 + below(std::bit_width(std::max({desc.width, desc.height, desc.depth})));
    if (!written && !multisampled && (desc.width | desc.height) % 4 == 0 && below(2))
        desc.format = oneOf({BC1_UNORM, BC5_SNORM, BC6H_UF16, BC7_UNORM});
    const uint32_t level = below(desc.levels);
    const uint32_t layer = isCube ? 0 : below(desc.layers);
    return makeRef<View>(resource(desc),
                         ViewDesc{.format = desc.format,
                                  .firstLevel = level,
                                  .levelCount = written ? 1 : desc.levels - level,
                                  .firstLayer = layer,
                                  .layerCount = (desc.layers - layer) * std::max(desc.depth >> level, 1U)});
}

void HostileScene::bindResources(const Shader& shader) {
    const shader::Program& program = shader.program();
    const shader::Usage& usage = shader.usage();
    for (const uint8_t slot : usage.constantBuffers)
        rig_->setConstantBuffer(program.stage, slot, {&resource({.width = 16 + below(20) * 16}), below(8) ? 0U : 16U});
    for (const uint8_t slot : usage.resources)
        rig_->setView(program.stage, slot, view(program.resources[slot], false).get());
    for (const uint8_t slot : usage.uavs) {
        const Ref<View> uav = view(program.uavs[slot], true);
        if (uav) uav->counter() = hostileWord();
        if (program.stage == Stage::Compute)
            rig_->setComputeUav(slot, uav.get());
        else
            rig_->setGraphicsUav(slot, uav.get());
    }
    for (const uint8_t slot : usage.samplers) {
        const auto address = [&] { return static_cast<Address>(1 + below(5)); };
        const auto level = [&](float usual) { return below(4) ? usual : std::bit_cast<float>(hostileWord()); };
        const bool anisotropic = below(4) == 0;
        const SamplerDesc desc{.minLinear = anisotropic || below(2),
                               .magLinear = anisotropic || below(2),
                               .mipLinear = anisotropic || below(2),
                               .maxAnisotropy = static_cast<uint8_t>(anisotropic ? 16 : 1),
                               .address = {address(), address(), address()},
                               .compare = Compare::Less,
                               .lodBias = level(0),
                               .minLod = level(-FLT_MAX),
                               .maxLod = level(FLT_MAX)};
        rig_->setSampler(program.stage, slot, makeRef<Sampler>(desc).get());
    }
}

void HostileScene::bindVertices() {
    std::vector<VertexElement> elements{{.format = R32G32B32A32_FLOAT}};
    for (uint8_t reg = 1; reg < kAttributes; ++reg) {
        const bool perInstance = reg > 3 && below(4) == 0;
        const Format format =
            reg <= 3 ? R32G32B32A32_FLOAT : oneOf({R8_UINT, R16G16_FLOAT, R32G32B32_FLOAT, R8G8B8A8_UNORM});
        elements.push_back({format, reg, static_cast<uint8_t>(1 + reg / 4), perInstance,
                            below(16) ? reg % 4 * 16U : 2032U, perInstance ? below(3) : 0});
    }
    rig_->setInputLayout(makeRef<InputLayout>(elements).get());

    // The first positions cover the target, so that pixels are shaded.
    constexpr std::array<float, 16> kCorners{-1, 1, 0, 1, 1, 1, 0, 1, -1, -1, 0, 1, 1, -1, 0, 1};
    Resource& positions = resource({.width = 64 + below(200) * 4});
    std::memcpy(positions.replayed().storage.data, kCorners.data(), sizeof kCorners);
    rig_->setVertexBuffer(0, {&positions, 16, 0});
    for (const uint32_t slot : {1, 2}) {
        rig_->setVertexBuffer(slot, {&resource({.width = 1 + below(1024)}), oneOf({0U, 4U, 64U, 64U, 2048U}),
                                     below(8) ? 0 : hostileWord()});
    }
    rig_->setIndexBuffer(
        {&resource({.width = 1 + below(200)}), oneOf({R16_UINT, R32_UINT}), below(8) ? 0 : hostileWord() & ~3U});
}

void HostileScene::bindOtherStages(const shader::Program& program) {
    const auto target = [&](Format format, uint32_t samples) {
        return makeRef<View>(resource({.format = format, .width = 7, .height = 5, .layers = 2, .samples = samples}),
                             ViewDesc{.format = format, .layerCount = 2});
    };
    const uint32_t samples = below(4) ? 1 : 4;
    Rig::prepare(*rig_, target(oneOf({R8G8B8A8_UNORM, R32G32B32A32_FLOAT}), samples).get(),
                 below(2) ? nullptr : target(D24_UNORM_S8_UINT, samples).get());
    static const Ref<DepthStencilState> kAlways =
        makeRef<DepthStencilState>(DepthStencilDesc{.depthCompare = Compare::Always});
    rig_->setDepthStencil({kAlways.get()});
    rig_->setShader(Stage::Vertex, copyingVertexShader().get());
    if (program.stage == Stage::Hull || program.stage == Stage::Domain)
        rig_->setShader(program.stage == Stage::Hull ? Stage::Domain : Stage::Hull, partnerOf(program).get());
    rig_->setTopology(topologyFor(program));
}

void HostileScene::draw(uint32_t leastVertices) {
    rig_->draw({.count = std::max(leastVertices, 4U)});
    const auto start = [&] { return below(2) ? 0 : hostileWord(); };
    rig_->draw({.count = leastVertices + below(24),
                .first = start(),
                .instanceCount = 1 + below(2),
                .firstInstance = start(),
                .baseVertex = static_cast<int32_t>(start()),
                .indexed = below(4) != 0});
}

void HostileScene::run(const Ref<Shader>& shader, uint32_t seed) {
    random_.seed(seed);
    const shader::Program& program = shader->program();
    const size_t overrunsBefore = memory_.overruns() + frameMemory().overruns();
    bindResources(*shader);
    if (program.stage != Stage::Compute) {
        bindVertices();
        bindOtherStages(program);
    }
    rig_->setShader(program.stage, shader.get());
    if (program.stage == Stage::Compute)
        rig_->dispatch({2, 1, 2});
    else
        draw(program.inputVertexCount);

    rig_->setState({});
    rig_.queue().wait(rig_->flush());
    resources_.clear();
    for (const auto& [data, size] : std::exchange(data_, {})) memory_.deallocate(data, size, kAlignment);
    if (rig_.queue().failed()) throw std::runtime_error("the queue failed");
    if (memory_.overruns() + frameMemory().overruns() != overrunsBefore)
        throw std::runtime_error("something wrote outside a resource or a frame");
}

} // namespace weft::test
