#include "d3d11/draw_checks.h"

#include "d3d11/bytecode.h"
#include "d3d11/debug.h"
#include "d3d11/input_layout.h"
#include "d3d11/shader.h"
#include "d3d11/view.h"

#include <algorithm>
#include <utility>

namespace weft::d3d11 {
namespace {

using raster::Topology;
using shader::Dimension;
using shader::Stage;
using std::to_string;

std::string nameOf(Stage stage) {
    constexpr std::array kNames{"pixel", "vertex", "geometry", "hull", "domain", "compute"};
    return std::string("the ") + kNames[std::to_underlying(stage)] + " shader";
}

/// The shapes of views, in the order of D3D11_SRV_DIMENSION.
constexpr std::array<std::pair<Dimension, const char*>, 12> kShapes{{
    {Dimension::Unknown, "nothing"},
    {Dimension::Buffer, "a buffer"},
    {Dimension::Texture1D, "a 1D texture"},
    {Dimension::Texture1DArray, "an array of 1D textures"},
    {Dimension::Texture2D, "a 2D texture"},
    {Dimension::Texture2DArray, "an array of 2D textures"},
    {Dimension::Texture2DMs, "a multisampled texture"},
    {Dimension::Texture2DMsArray, "an array of multisampled textures"},
    {Dimension::Texture3D, "a 3D texture"},
    {Dimension::Cube, "a cube"},
    {Dimension::CubeArray, "an array of cubes"},
    {Dimension::Buffer, "a buffer"},
}};

/// Whether the pipeline makes this input if the stage before does not.
bool isSupplied(const shader::SignatureElement& input) {
    return input.reg >= shader::kIoRegisters ||
           isBetween<uint32_t>(input.systemValue, D3D_NAME_RENDER_TARGET_ARRAY_INDEX, D3D_NAME_SAMPLE_INDEX);
}

class Checker {
public:
    Checker(Context& context, const Site& site)
        : state_(context.recorder().state()), immediate_(!context.isDeferred()), site_(site) {}

    bool draw(const raster::DrawCall& call) {
        if (!shaderOf(Stage::Vertex)) {
            say(error(D3D11_MESSAGE_ID_DEVICE_DRAW_VERTEX_SHADER_NOT_SET), "no vertex shader is set");
            return false;
        }
        checkTopology();
        checkLayout();
        checkVertices(call);
        if (call.indexed) checkIndices(call);
        const Shader* earlier = nullptr;
        for (const Stage stage : {Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel}) {
            const Shader* shader = shaderOf(stage);
            if (!shader || shader->program().stage != stage) continue; // The second only names stream output.
            checkBindings(stage);
            if (earlier) checkLink(*earlier, *shader);
            earlier = shader;
        }
        checkOutputs();
        return passed_;
    }

    bool dispatch() {
        if (shaderOf(Stage::Compute))
            checkBindings(Stage::Compute);
        else
            say(error(D3D11_MESSAGE_ID_UNKNOWN), "no compute shader is set");
        return passed_;
    }

private:
    [[nodiscard]] Shader* shaderOf(Stage stage) const { return static_cast<Shader*>(state_.stage(stage).shader); }

    void say(MessageKind kind, const std::string& rule, const Subjects& subjects = {}) {
        passed_ &= kind.severity != Severity::Error;
        announce(kind, rule, {site_.call, site_.debug, subjects});
    }

    void checkTopology() {
        const Shader* hull = shaderOf(Stage::Hull);
        const auto points = static_cast<uint32_t>(state_.topology) + 1 - static_cast<uint32_t>(Topology::PatchList1);
        if (state_.topology == Topology::Undefined)
            say(error(D3D11_MESSAGE_ID_DEVICE_DRAW_INVALID_PRIMITIVETOPOLOGY), "no primitive topology is set");
        else if (!hull != !shaderOf(Stage::Domain))
            say(error(D3D11_MESSAGE_ID_DEVICE_DRAW_HS_XOR_DS_MISMATCH), "a hull and a domain shader go together");
        else if (hull && points != hull->program().inputVertexCount)
            say(error(D3D11_MESSAGE_ID_DEVICE_DRAW_HULL_SHADER_INPUT_TOPOLOGY_MISMATCH),
                "the hull shader needs patches of " + to_string(hull->program().inputVertexCount) + " points",
                {named(hull)});
    }

    void checkLayout() {
        const Shader& shader = *shaderOf(Stage::Vertex);
        const auto* layout = static_cast<const InputLayout*>(state_.inputLayout);
        for (const shader::SignatureElement& input : shader.program().inputSignature) {
            if (isGenerated(input)) continue;
            if (!layout)
                return say(error(D3D11_MESSAGE_ID_DEVICE_DRAW_INPUTLAYOUT_NOT_SET),
                           "the vertex shader has inputs, and no input layout is set", {named(&shader)});
            checkInput(input, Stage::Vertex, layout->signature(), "the input layout", {named(&shader), named(layout)});
        }
    }

    void checkLink(const Shader& earlier, const Shader& later) {
        for (const shader::SignatureElement& input : later.program().inputSignature)
            if (!isSupplied(input))
                checkInput(input, later.program().stage, earlier.program().outputSignature,
                           nameOf(earlier.program().stage), {named(&later), named(&earlier)});
    }

    void checkInput(const shader::SignatureElement& input, Stage stage, const shader::Signature& outputs,
                    const std::string& source, const Subjects& subjects) {
        const auto matches = [&](const shader::SignatureElement& output) {
            return hasSemantic(output, input.semantic.c_str(), input.semanticIndex);
        };
        const auto inPlace = [&](const shader::SignatureElement& output) {
            return matches(output) && output.reg == input.reg;
        };
        if (std::ranges::any_of(outputs, inPlace)) return;
        const std::string reads = nameOf(stage) + " reads " + semanticOf(input) + ", which " + source;
        if (std::ranges::any_of(outputs, matches))
            say(error(D3D11_MESSAGE_ID_DEVICE_SHADER_LINKAGE_REGISTERINDEX), reads + " has in another register",
                subjects);
        else
            say(error(D3D11_MESSAGE_ID_DEVICE_SHADER_LINKAGE_SEMANTICNAME_NOT_FOUND), reads + " does not provide",
                subjects);
    }

    void checkVertices(const raster::DrawCall& call) {
        if (!state_.inputLayout) return;
        for (const raster::VertexElement& element : state_.inputLayout->desc()) {
            const raster::VertexBufferBinding& binding = state_.vertexBuffers[element.slot];
            const auto* buffer = static_cast<const Resource*>(binding.buffer);
            const auto slot = [&] { return "vertex buffer " + to_string(element.slot); };
            if (!buffer) {
                say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_VERTEX_BUFFER_NOT_SET), slot() + " is read, and is not set");
                continue;
            }
            checkUnmapped(*buffer);
            const uint32_t end = element.offset + format::info(element.format).bytes;
            if (binding.stride != 0 && binding.stride < end)
                say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_VERTEX_BUFFER_STRIDE_TOO_SMALL),
                    "the stride of " + slot() + " is less than the size of its elements", {named(buffer)});
            if (call.count == 0 || call.instanceCount == 0 || (call.indexed && !element.perInstance)) continue;
            const uint64_t steps = element.instanceStep == 0 ? 0 : (call.instanceCount - 1) / element.instanceStep;
            const uint64_t last =
                element.perInstance ? call.firstInstance + steps : uint64_t{call.first} + call.count - 1;
            if (!fits(binding.offset + last * binding.stride, end, buffer->info().width))
                say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_VERTEX_BUFFER_TOO_SMALL),
                    "the draw reads past the end of " + slot(), {named(buffer)});
        }
    }

    void checkIndices(const raster::DrawCall& call) {
        const raster::IndexBufferBinding& binding = state_.indexBuffer;
        const auto* buffer = static_cast<const Resource*>(binding.buffer);
        if (!buffer) return say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_INDEX_BUFFER_NOT_SET), "no index buffer is set");
        checkUnmapped(*buffer);
        const uint64_t bytes = (uint64_t{call.first} + call.count) * format::info(binding.format).bytes;
        if (!fits(binding.offset, bytes, buffer->info().width))
            say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_INDEX_BUFFER_TOO_SMALL),
                "the draw reads past the end of the index buffer", {named(buffer)});
    }

    void checkBindings(Stage stage) {
        const Shader& shader = *shaderOf(stage);
        const shader::Usage& usage = shader.usage();
        const raster::StageState& bound = state_.stage(stage);
        for (size_t i = 0; i < usage.constantBuffers.size(); ++i) {
            const raster::ConstantBufferBinding& binding = bound.constantBuffers[usage.constantBuffers[i]];
            const auto* buffer = static_cast<const Resource*>(binding.buffer);
            const auto slot = [&] { return "constant buffer " + to_string(usage.constantBuffers[i]); };
            if (!buffer) {
                say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_CONSTANT_BUFFER_NOT_SET),
                    nameOf(stage) + " reads " + slot() + ", which is not set", {named(&shader)});
                continue;
            }
            checkUnmapped(*buffer);
            if (!fits(uint64_t{binding.firstConstant} * 16, usage.constantBufferBytes[i], buffer->info().width))
                say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_CONSTANT_BUFFER_TOO_SMALL),
                    nameOf(stage) + " reads past the end of " + slot(), {named(&shader), named(buffer)});
        }
        for (const uint8_t slot : usage.samplers)
            if (!bound.samplers[slot])
                say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_SAMPLER_NOT_SET),
                    nameOf(stage) + " uses sampler " + to_string(slot) + ", which is not set", {named(&shader)});
        for (const uint8_t slot : usage.resources)
            checkView(stage, 't', slot, shader.program().resources[slot].dimension, bound.views[slot]);
        for (const uint8_t slot : usage.uavs)
            checkView(stage, 'u', slot, shader.program().uavs[slot].dimension, state_.uavs(stage)[slot]);
    }

    /// An empty slot reads as zeros, which programs often count on.
    void checkView(Stage stage, char file, uint32_t slot, Dimension declared, const raster::View* bound) {
        const auto* view = static_cast<const View*>(bound);
        if (!view || declared == Dimension::Unknown) return;
        checkUnmapped(view->viewed());
        const auto [dimension, name] = kShapes[view->info().shape];
        if (declared >= Dimension::RawBuffer) declared = Dimension::Buffer;
        if (declared == dimension) return;
        const char* wanted = std::ranges::find(kShapes, declared, &decltype(kShapes)::value_type::first)->second;
        say(error(D3D11_MESSAGE_ID_DEVICE_DRAW_VIEW_DIMENSION_MISMATCH),
            nameOf(stage) + " declares " + file + to_string(slot) + " as " + wanted + ", and the view is of " + name,
            about(view));
    }

    void checkUnmapped(const Resource& resource) {
        if (immediate_ && !resource.openMaps.empty())
            say(error(D3D11_MESSAGE_ID_DEVICE_DRAW_BOUND_RESOURCE_MAPPED), "a resource that is read is still mapped",
                {named(&resource)});
    }

    void checkOutputs() {
        const auto isSet = [](const raster::View* view) { return view != nullptr; };
        const bool hasOutput = std::ranges::any_of(state_.targets.colors, isSet) || state_.targets.depthStencil ||
                               std::ranges::any_of(state_.graphicsUavs, isSet);
        const Shader* geometry = shaderOf(Stage::Geometry);
        if (geometry && !geometry->code()->streamOutput.elements.empty()) return;
        if (!hasOutput && shaderOf(Stage::Pixel))
            say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_PIXEL_SHADER_WITHOUT_RTV_OR_DSV),
                "a pixel shader is set, and no target");
        if (state_.viewportCount == 0)
            say(warning(D3D11_MESSAGE_ID_DEVICE_DRAW_VIEWPORT_NOT_SET), "no viewport is set, so nothing is drawn");
        if (raster::descOrDefault(state_.rasterizer).scissor && state_.scissorCount == 0)
            say(warning(D3D11_MESSAGE_ID_UNKNOWN), "the scissor test is on with no rectangle, so nothing is drawn");
    }

    const raster::State& state_;
    bool immediate_;
    const Site& site_;
    bool passed_ = true;
};

} // namespace

bool checkDraw(Context& context, const raster::DrawCall& call, const Site& site) {
    return Checker(context, site).draw(call);
}

bool checkDispatch(Context& context, const Site& site) { return Checker(context, site).dispatch(); }

} // namespace weft::d3d11
