#pragma once

#include "support/rig.h"

namespace weft::test {

/// Some resources, and moves that read and write them in every way that a queue has to keep in order. Together the
/// moves use every stage. Each binds all that it needs, and allocates nothing but what recording does.
class Medley {
public:
    static constexpr uint32_t kMoves = 16;

    /// With 512 or more, copies and dispatches are large enough to be steps of their own.
    explicit Medley(uint32_t size);

    /// The seed picks the resources, places and values.
    void play(command::Recorder& recorder, uint32_t move, uint32_t seed) const;
    /// Gives all that the moves change its first contents.
    void reset(command::Recorder& recorder) const;
    /// All that they change.
    [[nodiscard]] std::vector<std::byte> read(Rig& rig) const;

private:
    struct Choices;
    void bindDrawing(command::Recorder& recorder, raster::View& target, const Choices& choices) const;
    void drawThroughStages(command::Recorder& recorder, const Choices& choices) const;

    uint32_t size_;
    std::vector<std::byte> noise_;
    std::array<Ref<raster::View>, 3> textures_;
    Ref<raster::View> compressed_, depth_, multisampled_, sums_;
    Ref<raster::Resource> vertices_, constants_, dynamicConstants_, streamed_, arguments_;
    Ref<raster::Shader> vertex_, samplingVertex_, hull_, domain_, geometry_, pixel_, summingPixel_, compute_;
    Ref<raster::InputLayout> layout_;
    Ref<raster::BlendState> blend_;
    Ref<raster::RasterizerState> rasterizer_;
    Ref<command::Query> predicate_ = makeRef<command::Query>();
};

} // namespace weft::test
