#include "bloom.h"

#include <bytecode.h>

namespace demo {
namespace {

Pipeline screenPass(const Gpu& gpu, std::span<const uint8_t> pixelShader, Blend blend = Blend::Opaque) {
    return {gpu, {bytecode::screenVs, pixelShader, {}, blend, Depth::Off}};
}

} // namespace

Bloom::Bloom(const Gpu& gpu, ivec2 size)
    : shrink_(screenPass(gpu, bytecode::shrinkPs)), grow_(screenPass(gpu, bytecode::growPs, Blend::Alpha)),
      toneMap_(screenPass(gpu, bytecode::toneMapPs)), texelSize_(gpu),
      sampler_(gpu.sampler(D3D11_TEXTURE_ADDRESS_CLAMP)) {
    do {
        size = glm::max(size / 2, 1);
        levels_.push_back(gpu.colourTarget(size, kHdrFormat));
    } while (size.y > 16);
}

void Bloom::draw(Context& context, const Target& picture, ID3D11RenderTargetView* output) const {
    context.ClearState();
    texelSize_.bind(context, 0);
    context.PSSetSamplers(0, 1, sampler_.GetAddressOf());
    const Target* larger = &picture;
    for (const Target& level : levels_) {
        filter(context, shrink_, *larger, level.colour.Get(), level.size);
        larger = &level;
    }
    for (size_t i = levels_.size() - 1; i > 0; --i)
        filter(context, grow_, levels_[i], levels_[i - 1].colour.Get(), levels_[i - 1].size);
    bindTextures(context, 1, {picture.view.Get()});
    filter(context, toneMap_, levels_.front(), output, picture.size);
}

void Bloom::filter(Context& context, const Pipeline& pipeline, const Target& from, ID3D11RenderTargetView* to,
                   ivec2 size) const {
    drawTo(context, size, to);
    texelSize_.set(context, vec4(1.0F / vec2(from.size), 0, 0));
    bindTextures(context, 0, {from.view.Get()});
    pipeline.bind(context);
    context.Draw(3, 0);
    bindTextures(context, 0, {nullptr});
}

} // namespace demo
