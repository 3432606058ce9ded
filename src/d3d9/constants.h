#pragma once

#include "d3d9/state.h"

namespace weft::d3d9 {

/// Fills the constant buffers of both stages from the state.
class Constants {
public:
    Constants(command::Recorder& recorder, const State& state) : recorder_(recorder), state_(state) {}

    /// `which` has Dirty bits. A shader is null where its stage is fixed function.
    void upload(uint64_t which, const legacy::Shader* vertexShader, const legacy::Shader* pixelShader);
    /// Renames and binds a buffer of at least this many registers.
    void* map(shader::Stage stage, legacy::ConstantSlot slot, uint32_t registers);

private:
    template <class Layout>
    Layout& map(shader::Stage stage, legacy::ConstantSlot slot, uint32_t count = 1) {
        return *static_cast<Layout*>(map(stage, slot, count * sizeof(Layout) / sizeof(Vector)));
    }
    void uploadFloats(const legacy::Shader& shader, gsl::span<const Vector> values);
    void uploadVertexParameters();
    void uploadPixelParameters();
    void uploadObject();
    void uploadLights();
    void uploadPalette();

    command::Recorder& recorder_;
    const State& state_;
    Matrix viewProjection_{};
    /// By stage, slot and size class. Renaming a buffer costs its whole size.
    static constexpr size_t kSizeClasses = 32;
    std::array<std::array<std::array<Ref<raster::Resource>, kSizeClasses>, legacy::kPaletteSlot + 1>, 2> buffers_;
};

} // namespace weft::d3d9
