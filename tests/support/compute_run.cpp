#include "support/compute_run.h"

#include "shader/dxbc.h"
#include "support/assembler.h"

namespace weft::test {
namespace {

using namespace raster;

void bindView(const View* view, std::vector<TextureKey>& keys, std::vector<Slot>& slots) {
    keys.push_back(view ? view->key() : TextureKey{});
    slots.push_back({});
    if (!view) return;
    slots.back().data = view->resource().replayed().storage.data + view->descriptor().firstByte;
    slots.back().descriptor = &view->descriptor();
}

Ref<Resource> resourceOf(const ResourceDesc& desc, Words words) {
    auto resource = makeRef<Resource>(desc);
    const Layout& layout = resource->layout();
    words.resize(layout.size() / 4 + 1);
    const auto* next = reinterpret_cast<const std::byte*>(words.data());
    for (uint32_t i = 0; i < layout.subresourceCount(); ++i) {
        const Extent size = layout.extent(layout.bounds(i));
        resource->initialize(i, {next, size.rowBytes, size.rowBytes * size.rows});
        next += size.rowBytes * size.rows * size.slices;
    }
    return resource;
}

} // namespace

void ComputeRun::dispatch(shader::Program program, jit::Isa isa, const std::array<uint32_t, 3>& groups) {
    BoundShader shader{.code = makeRef<Shader>(std::move(program))->code()};
    const shader::Usage& usage = shader.code->usage;
    std::vector<Slot> slots;
    std::map<uint32_t, Words> padded = constants;
    for (const uint32_t slot : usage.constantBuffers) {
        const auto count = static_cast<uint32_t>(padded[slot].size() / 4);
        padded[slot].resize(shader::kMaxConstants * 4);
        slots.push_back({padded[slot].data(), {count}});
    }
    for (const uint32_t slot : usage.resources) bindView(resources[slot].get(), shader.textures, slots);
    for (const uint32_t slot : usage.samplers) {
        shader.samplers.emplace_back(samplers[slot]);
        slots.push_back({&samplers[slot], {}});
    }
    for (const uint32_t slot : usage.uavs) bindView(uavs[slot].get(), shader.uavs, slots);

    const jit::FloatMode mode;
    ComputeKernel::Workspace workspace;
    workspace.frame.setWatchdog(watchdog);
    ComputeKernel(shader, isa).run(workspace, slots.data(), groups, 0, groups[0] * groups[1] * groups[2]);
}

void ComputeRun::dispatch(std::string_view source, jit::Isa isa, const std::array<uint32_t, 3>& groups) {
    dispatch(shader::parseDxbc(assemble(source)), isa, groups);
}

Ref<View> bufferOf(const Words& words, uint32_t elementSize, Format format) {
    const auto bytes = static_cast<uint32_t>(words.size() * 4);
    return makeRef<View>(*resourceOf({.width = bytes}, words),
                         ViewDesc{.format = format, .elementCount = bytes / elementSize, .elementSize = elementSize});
}

Ref<View> textureOf(const ResourceDesc& desc, const Words& words) {
    return makeRef<View>(
        *resourceOf(desc, words),
        ViewDesc{.format = desc.format, .levelCount = desc.levels, .layerCount = std::max(desc.layers, desc.depth)});
}

Words wordsIn(const View& view) {
    const Layout& layout = view.resource().layout();
    std::vector<std::byte> bytes;
    for (uint32_t i = 0; i < layout.subresourceCount(); ++i) {
        const Extent size = layout.extent(layout.bounds(i));
        const Pixels pixels = layout.pixels(view.resource().replayed().storage.data, i);
        for (uint32_t row = 0; row < size.rows * size.slices; ++row) {
            const std::byte* start =
                pixels.data + row / size.rows * pixels.slicePitch + row % size.rows * pixels.rowPitch;
            bytes.insert(bytes.end(), start, start + size.rowBytes);
        }
    }
    Words words((bytes.size() + 3) / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    return words;
}

} // namespace weft::test
