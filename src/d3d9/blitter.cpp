#include "d3d9/blitter.h"

#include "format/texel.h"
#include "jit/kernel.h"

namespace weft::d3d9 {
namespace {

using shader::Stage;
using Stored = format::Format;

Ref<raster::View> viewOf(const Region& region, Stored format) {
    const uint32_t levels = region.resource->desc().levels;
    return makeRef<raster::View>(
        *region.resource, raster::ViewDesc{format, region.subresource % levels, 1, region.subresource / levels, 1});
}

Stored formatOf(const Region& region) { return region.resource->desc().format; }
uint32_t samplesOf(const Region& region) { return region.resource->desc().samples; }

/// Whether the source's bytes mean the same in the target.
bool sharesTexels(const Region& target, const Region& source) {
    return (formatOf(target) == formatOf(source) && target.swizzle == source.swizzle) ||
           (formatOf(target) == Stored::B8G8R8X8_UNORM && formatOf(source) == Stored::B8G8R8A8_UNORM);
}

legacy::Semantic semanticOf(const D3DVERTEXELEMENT9& element) {
    if (element.Usage == D3DDECLUSAGE_POSITIONT) return legacy::Meaning::Position;
    return {static_cast<legacy::Meaning>(element.Usage), element.UsageIndex};
}

Vector toScreen(const Vector& position, const D3DVIEWPORT9& viewport) {
    const float scale = 1 / position[3];
    return {(position[0] * scale + 1) * static_cast<float>(viewport.Width) / 2 + static_cast<float>(viewport.X),
            (1 - position[1] * scale) * static_cast<float>(viewport.Height) / 2 + static_cast<float>(viewport.Y),
            position[2] * scale * (viewport.MaxZ - viewport.MinZ) + viewport.MinZ, scale};
}

void storeElement(std::byte* target, const D3DVERTEXELEMENT9& element, const Vector& value) {
    const format::FormatInfo& info = format::info(storedFormat(element));
    if (element.Type <= D3DDECLTYPE_FLOAT4) return static_cast<void>(std::memcpy(target, value.data(), info.bytes));
    jit::Int4 channels;
    for (size_t i = 0; i < 4; ++i)
        channels[i] = format::isInteger(info) ? jit::truncate(value[i]) : jit::Int{jit::Float(value[i])};
    const jit::Int4 packed = format::pack(info, channels);
    const std::array words{packed[0].constant(), packed[1].constant()};
    std::memcpy(target, words.data(), info.bytes);
}

} // namespace

Region Region::of(Surface& surface, const Rect& area) {
    Image& image = surface.image();
    return {&image.resource(), image.storedSubresource(surface.index()), area, image.format().swizzle};
}

Region Region::of(raster::Resource& resource) { return {&resource, 0, toRect(resource.layout().bounds(0))}; }

raster::Shader& Blitter::program(uint8_t which) {
    return *programs_.get(which, [&] {
        return makeRef<raster::Shader>(which == kRectangle      ? legacy::rectangleProgram()
                                       : which == kDepthResolve ? legacy::depthResolveProgram()
                                       : which == kCapture ? legacy::captureProgram()
                                                           : legacy::copyProgram(static_cast<legacy::Swizzle>(which)));
    });
}

Region Blitter::copyOf(const Region& source) {
    const Box all = source.resource->layout().bounds(source.subresource);
    if (!scratch_ || scratch_->desc().format != formatOf(source) || scratch_->layout().bounds(0) != all)
        scratch_ = makeRef<raster::Resource>(raster::ResourceDesc{formatOf(source), all.right, all.bottom});
    if (samplesOf(source) > 1)
        recorder_.resolve(*scratch_, 0, *source.resource, source.subresource, formatOf(source));
    else
        recorder_.copy(*scratch_, 0, {}, *source.resource, source.subresource, all);
    return {scratch_, 0, source.area, source.swizzle};
}

void Blitter::stretch(const Region& target, Region source, bool linear) {
    const bool copies = haveOneSize(target.area, source.area) && sharesTexels(target, source);
    if (samplesOf(source) > 1 && !(copies && samplesOf(source) == samplesOf(target))) {
        if (copies && samplesOf(target) == 1 && source.isWhole() && target.isWhole())
            return recorder_.resolve(*target.resource, target.subresource, *source.resource, source.subresource,
                                     formatOf(source));
        source = copyOf(source);
    }
    if (copies && samplesOf(source) == samplesOf(target))
        return recorder_.copy(*target.resource, target.subresource, {target.box().left, target.box().top, 0},
                              *source.resource, source.subresource, source.box());
    if (source.resource.get() == target.resource.get()) source = copyOf(source);

    const Ref<raster::View> drawn = viewOf(target, formatOf(target));
    bindPlainState({{drawn.get()}}, target.area);
    const auto makeSampler = [&] { return makeRef<raster::Sampler>(raster::SamplerDesc{linear, linear, false}); };
    recorder_.setSampler(Stage::Pixel, 0, samplers_.get(linear, makeSampler).get());
    const Box all = source.resource->layout().bounds(source.subresource);
    const auto share = [](int32_t part, uint32_t whole) {
        return static_cast<float>(part) / static_cast<float>(whole);
    };
    const Rect& area = source.area;
    drawRectangle(program(static_cast<uint8_t>(source.swizzle)), *viewOf(source, formatOf(source)),
                  {share(area.right - area.left, all.right), share(area.bottom - area.top, all.bottom),
                   share(area.left, all.right), share(area.top, all.bottom)});
}

void Blitter::copyDepth(const Region& target, const Region& source) {
    if (formatOf(target) == formatOf(source) && samplesOf(target) == samplesOf(source))
        return recorder_.copy(*target.resource, target.subresource, {}, *source.resource, source.subresource,
                              source.box());
    const Ref<raster::View> drawn = viewOf(target, formatOf(target));
    bindPlainState({.depthStencil = drawn.get()}, target.area);
    drawRectangle(program(kDepthResolve), *viewOf(source, Format{.stored = formatOf(source)}.sampled(false)), {});
}

void Blitter::bindPlainState(const raster::Targets& targets, const Rect& area) {
    backend_.dirty = kDirtyEverything;
    const auto real = [](int32_t value) { return static_cast<float>(value); };
    const raster::Viewport viewport{
        real(area.left), real(area.top), real(area.right - area.left), real(area.bottom - area.top), 0, 1};
    recorder_.setTargets(targets);
    recorder_.setViewports({&viewport, 1});
    recorder_.setRasterizer(rasterizer_.get());
    recorder_.setBlend({});
    recorder_.setDepthStencil({overwriteDepth_.get()});
}

void Blitter::drawRectangle(raster::Shader& pixelShader, raster::View& source, const Vector& coordinates) {
    *static_cast<Vector*>(pipeline_.constants().map(Stage::Vertex, legacy::kFloatSlot, 1)) = coordinates;
    recorder_.setShader(Stage::Vertex, &program(kRectangle));
    recorder_.setShader(Stage::Pixel, &pixelShader);
    recorder_.setView(Stage::Pixel, 0, &source);
    recorder_.setInputLayout(nullptr);
    recorder_.setTopology(raster::Topology::TriangleStrip);
    recorder_.draw({.count = 4});
}

raster::Pixels Blitter::capture(gsl::span<const legacy::Semantic> outputs, uint32_t firstVertex, uint32_t count) {
    if (!captured_ || captured_->desc().height != outputs.size())
        captured_ = makeRef<raster::Resource>(raster::ResourceDesc{.format = Stored::R32G32B32A32_FLOAT,
                                                                   .width = legacy::kCaptureWidth,
                                                                   .height = static_cast<uint32_t>(outputs.size()),
                                                                   .mappable = true});
    const Ref<raster::View> drawn = viewOf(Region::of(*captured_), Stored::R32G32B32A32_FLOAT);
    for (int32_t row = 0; row < std::ssize(outputs); ++row) {
        pipeline_.prepareCapture(outputs[static_cast<size_t>(row)], firstVertex);
        bindPlainState({{drawn.get()}}, {0, row, legacy::kCaptureWidth, row + 1});
        recorder_.setShader(Stage::Pixel, &program(kCapture));
        recorder_.setTopology(raster::Topology::PointList);
        recorder_.draw({.count = count});
    }
    return recorder_.map(*captured_, 0, command::MapMode::Read, true).value();
}

void processVertices(Blitter& blitter, const D3DVIEWPORT9& viewport, uint32_t firstVertex, uint32_t count,
                     gsl::span<const D3DVERTEXELEMENT9> elements, Buffer& target, uint32_t firstTarget) {
    std::vector<legacy::Semantic> outputs;
    uint32_t stride = 0;
    for (const D3DVERTEXELEMENT9& element : elements) {
        ensure(element.Stream == 0, "the output has more than one stream");
        outputs.push_back(semanticOf(element));
        stride = std::max<uint32_t>(stride, element.Offset + format::info(storedFormat(element)).bytes);
    }
    ensure(stride != 0 && (uint64_t{firstTarget} + count) * stride <= target.desc().size,
           "the vertices do not fit the buffer");

    const jit::FloatMode mode;
    for (uint32_t done = 0; done < count; done += legacy::kCaptureWidth) {
        const uint32_t batch = std::min(count - done, legacy::kCaptureWidth);
        const raster::Pixels rows = blitter.capture(outputs, firstVertex + done, batch);
        std::byte* vertices = target.lock((firstTarget + done) * stride, batch * stride, 0);
        for (size_t row = 0; row < elements.size(); ++row) {
            const D3DVERTEXELEMENT9& element = elements[row];
            const gsl::span values(reinterpret_cast<const Vector*>(rows.data + row * rows.rowPitch), batch);
            const bool projects = outputs[row] == legacy::Meaning::Position &&
                                  (element.Usage == D3DDECLUSAGE_POSITIONT || element.Type == D3DDECLTYPE_FLOAT3);
            for (size_t i = 0; i < batch; ++i)
                storeElement(vertices + i * stride + element.Offset, element,
                             projects ? toScreen(values[i], viewport) : values[i]);
        }
        target.unlock();
    }
}

} // namespace weft::d3d9
