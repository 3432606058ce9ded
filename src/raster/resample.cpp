#include "raster/resample.h"

#include "format/texel.h"
#include "raster/convert_kernel.h"
#include "raster/transfer.h"

#include <gsl/util>

#include <algorithm>
#include <bit>

namespace weft::raster {
namespace {

constexpr uint32_t kTilesForTask = 4;

/// Makes the tiles that hold `source` write it to `target` too. They are those of the open pass, if it draws there.
void convert(Schedule& schedule, const Target& target, const Target& source) {
    const Level& level = source.resource->layout().level(source.desc.firstLevel);
    const TargetSet& targets = schedule.targets();
    const TileGrid& grid = schedule.pass().framebuffer().grid;
    auto attachment = static_cast<uint32_t>(
        std::ranges::find_if(targets, [&](const Target& each) { return each.coincidesWith(source); }) -
        targets.begin());
    if (!schedule.pass().hasWork() || attachment == targets.size() || schedule.passUses(*target.resource) ||
        grid.width != level.width || grid.height != level.height) {
        attachment = 0;
        schedule.openPass({source});
    }
    const uint32_t samples = source.resource->desc().samples;
    const Format from = source.desc.format;
    const Format to = target.desc.format;
    schedule.pass().framebuffer().conversion = {
        attachment,
        schedule.kernels().find(CacheKey("conversion") << from << samples << to, Width::Block,
                                [=](jit::Builder& builder) { buildConversionKernel(builder, from, samples, to); }),
        schedule.useAsOutput(target)};
    schedule.submit();
}

bool canHalve(const Surface& target, const View& source) {
    const auto isWholeWords = [](uint32_t bytes) { return bytes >= 4 && std::has_single_bit(bytes); };
    const Level& level = source.resource().layout().level(source.desc().firstLevel);
    const format::FormatInfo& format = format::info(source.key().format);
    return level.width == 2 * target.width && level.height == 2 * target.height && target.width >= kBlockLanes &&
           source.resource().desc().depth == 1 && !source.key().isDecoded && !isInteger(format) &&
           isWholeWords(format.bytes) && isWholeWords(target.texelBytes);
}

void halve(Schedule& schedule, Phase phase, const Surface& target, Format format, const View& source,
           const std::byte* texels) {
    const Format from = source.key().format;
    const LazyKernel& kernel =
        *schedule.kernels().find(CacheKey("halving") << from << format, Width::Block,
                                 [=](jit::Builder& builder) { buildHalvingKernel(builder, from, format); });
    const Layout& layout = source.resource().layout();
    const Level& level = layout.level(source.desc().firstLevel);
    const uint32_t rows = std::max(kTilesForTask * kTileSize * kTileSize / target.width, 1U);
    const uint32_t bands = (target.height + rows - 1) / rows;
    schedule.runTask(phase, "resample", bands * target.layers,
                     [=, &kernel, layerPitch = layout.layerPitch()](uint32_t task) {
                         jit::Frame frame;
                         const size_t layer = task / bands;
                         const size_t top = size_t{task % bands} * rows;
                         for (size_t y = top; y < std::min<size_t>(top + rows, target.height); ++y) {
                             std::byte* row = target.data + layer * target.layerPitch + y * target.rowPitch;
                             kernel(frame, texels + layer * layerPitch + level.offset + 2 * y * level.rowPitch,
                                    level.rowPitch, row, target.width);
                             if (target.hasApron) mendApron(target, row, 1);
                         }
                     });
}

/// Ends a task by filling each layer of `target` from that of `source`, or its slices from a volume.
void resample(Schedule& schedule, Phase phase, const Surface& target, Format format, const View& source,
              const std::byte* texels) {
    if (canHalve(target, source)) return halve(schedule, phase, target, format, source, texels);
    const bool volume = source.resource().desc().depth > 1;
    const auto dimension = volume ? shader::Dimension::Texture3D : shader::Dimension::Texture2D;
    TextureKey key = source.key();
    key.mipmapped = false;
    const LazyKernel& kernel = *schedule.kernels().find(
        CacheKey("resampling") << key << dimension << format, Width::Block,
        [=](jit::Builder& builder) { buildResamplingKernel(builder, key, dimension, format); });

    const TileGrid grid(target.width, target.height, target.layers);
    const uint32_t tasks = (grid.size() + kTilesForTask - 1) / kTilesForTask;
    schedule.runTask(phase, "resample", tasks, [=, &kernel, descriptor = source.descriptor()](uint32_t task) {
        jit::Frame frame;
        const Ref<Block> planes = Block::allocate(size_t{target.words()} * kPlaneBytes);
        for (uint32_t tile = task * kTilesForTask; tile < std::min((task + 1) * kTilesForTask, grid.size()); ++tile) {
            const TilePlace place = grid.place(tile);
            const size_t layerOffset = volume ? 0 : size_t{place.layer} * descriptor.layerPitch;
            const Resampling resampling{
                .texture = {.data = texels + layerOffset, .descriptor = &descriptor},
                .sampler = {},
                .corner = {static_cast<float>(place.x), static_cast<float>(place.y)},
                .scale = {1 / static_cast<float>(grid.width), 1 / static_cast<float>(grid.height)},
                .depth = (static_cast<float>(place.layer) + 0.5F) / static_cast<float>(grid.layers)};
            kernel(frame, &resampling, planes->data(), grid.cellsAt(place));
            storeCells(target, place, grid.cellsAt(place), planes->data());
        }
    });
}

Target firstLayerOf(const View& view) {
    return {view.resource(),
            {.format = view.desc().format, .firstLevel = view.desc().firstLevel, .firstLayer = view.desc().firstLayer}};
}

Target subresourceOf(Resource& resource, uint32_t subresource, Format format) {
    const uint32_t levels = resource.desc().levels;
    return {resource, {.format = format, .firstLevel = subresource % levels, .firstLayer = subresource / levels}};
}

} // namespace

void generateMips(Schedule& schedule, const View& view) {
    Resource& resource = view.resource();
    const bool apart = schedule.isBeingWritten(resource) || !schedule.pass().hasWork();
    ViewDesc level = view.desc();
    level.levelCount = 1;
    while (level.firstLevel + 1 < view.desc().firstLevel + view.desc().levelCount) {
        const View source(resource, level);
        ++level.firstLevel;
        if (resource.desc().depth > 1) level.layerCount = resource.layout().level(level.firstLevel).depth;
        const Phase phase = schedule.beginTask(apart);
        std::byte* base = schedule.change(resource, phase);
        resample(schedule, phase, {resource.layout(), level, base}, level.format, source,
                 base + source.descriptor().firstByte);
    }
}

void blit(Schedule& schedule, const View& target, const View& source) {
    const Target to = firstLayerOf(target);
    const Level& toLevel = target.resource().layout().level(to.desc.firstLevel);
    const Level& fromLevel = source.resource().layout().level(source.desc().firstLevel);
    const bool sameSize = toLevel.width == fromLevel.width && toLevel.height == fromLevel.height;
    if (sameSize && !source.key().isDecoded) return convert(schedule, to, firstLayerOf(source));

    if (source.resource().desc().samples > 1) {
        const Ref<Resource> resolved = makeRef<Resource>(
            ResourceDesc{.format = source.desc().format, .width = fromLevel.width, .height = fromLevel.height});
        const View view(*resolved, {.format = source.desc().format});
        const auto finish = gsl::finally([&] { schedule.waitForUsers(*resolved); });
        convert(schedule, Target(&view), firstLayerOf(source));
        return blit(schedule, target, view);
    }
    schedule.trimDecodedCache();
    const Phase phase = schedule.beginTask(true);
    const Surface surface(target.resource().layout(), to.desc, schedule.change(target.resource(), phase));
    resample(schedule, phase, surface, to.desc.format, source, texelsOf(schedule, source, phase));
}

void resolve(Schedule& schedule, Resource& target, uint32_t targetSubresource, Resource& source,
             uint32_t sourceSubresource, Format format) {
    convert(schedule, subresourceOf(target, targetSubresource, format),
            subresourceOf(source, sourceSubresource, format));
}

} // namespace weft::raster
