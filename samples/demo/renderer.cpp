#include "renderer.h"

#include <bytecode.h>

namespace demo {
namespace {

constexpr int kShadowSide = 1024; // shaders/scene.hlsl has this too.
constexpr int kCubeSide = 256;
constexpr vec3 kToSun{-0.87F, 0.15F, 0.47F};

// Slots 0 and 1 are the material's.
enum Slot : UINT { kShadowSlot = 2, kEnvironmentSlot, kCloudSlot, kMirrorSlot };

mat4 sunProjection() { return glm::orthoLH_ZO(-9.0F, 9.0F, -4.5F, 9.0F, -20.0F, 40.0F) * Camera{{}, -kToSun}.view(); }

Image cloudNoise() {
    constexpr int kSide = 512;
    return paint(ivec2(kSide), [](ivec2 texel) {
        const vec2 uv = vec2(texel) / vec2(kSide);
        return 0.5F + 0.5F * vec4(noise(uv, 4, 6, 40), noise(uv, 8, 5, 50), 0, 1);
    });
}

} // namespace

Renderer::Screen::Screen(const Gpu& gpu, ivec2 size)
    : picture(gpu.colourTarget(size, kHdrFormat)), depth(gpu.depthTarget(size)),
      mirror(gpu.colourTarget((size + 1) / 2, kHdrFormat)), mirrorDepth(gpu.depthTarget(mirror.size)),
      bloom(gpu, size) {}

Renderer::Renderer(const Gpu& gpu, ivec2 size)
    : gpu_(gpu), context_(gpu.context()), temple_(gpu), screen_(gpu, size),
      shadowPass_(gpu, {.vertexShader = bytecode::propVs, .layout = kVertexLayout, .slopeBias = 2}),
      litPass_(gpu, {bytecode::propVs, bytecode::propPs, kVertexLayout}),
      mirroredPass_(gpu, {bytecode::propVs, bytecode::propPs, kVertexLayout, Blend::Opaque, Depth::TestAndWrite,
                          D3D11_CULL_FRONT}),
      waterPass_(gpu, {bytecode::propVs, bytecode::waterPs, kVertexLayout}),
      skyPass_(gpu, {bytecode::screenVs, bytecode::skyPs, {}, Blend::Opaque, Depth::Test}), view_(gpu), look_(gpu),
      samplers_{gpu.sampler(D3D11_TEXTURE_ADDRESS_WRAP), gpu.sampler(D3D11_TEXTURE_ADDRESS_CLAMP),
                gpu.sampler(D3D11_TEXTURE_ADDRESS_CLAMP, D3D11_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT)},
      lake_(gpu, plane(1200, 14, {16, 16})), ripples_(gpu, ripples),
      clouds_(makeTexture(gpu, cloudNoise(), DXGI_FORMAT_R8G8B8A8_UNORM)),
      shadowMap_(gpu.depthTarget(ivec2(kShadowSide))) {
    drawShadows(temple_.stonework());
    skyCube_ = captureEnvironment({});
    templeCube_ = captureEnvironment(temple_.stonework());
}

void Renderer::draw(ID3D11RenderTargetView* output, ivec2 size, float seconds) {
    if (size != screen_.picture.size) screen_ = Screen(gpu_, size);
    seconds_ = seconds;
    const std::vector<Prop> props = temple_.everything(seconds);
    const Camera camera = Temple::camera(seconds);
    const mat4 viewProjection = camera.viewProjection(size);
    drawShadows(props);

    constexpr vec3 kFlip(1, -1, 1);
    beginPass(screen_.mirror.colour.Get(), screen_.mirrorDepth, glm::scale(viewProjection, kFlip), camera.eye * kFlip);
    drawLitProps(mirroredPass_, props);
    drawSky();

    beginPass(screen_.picture.colour.Get(), screen_.depth, viewProjection, camera.eye);
    drawLitProps(litPass_, props);
    drawWater();
    drawSky();

    screen_.bloom.draw(context_, screen_.picture, output);
}

void Renderer::beginPass(ID3D11RenderTargetView* colour, const Target& depth, const mat4& viewProjection,
                         vec3 eye) const {
    context_.ClearState();
    context_.ClearDepthStencilView(depth.depth.Get(), D3D11_CLEAR_DEPTH | D3D11_CLEAR_STENCIL, 1, 0);
    drawTo(context_, depth.size, colour, depth.depth.Get());
    view_.set(context_, {viewProjection, glm::inverse(viewProjection), sunProjection(), eye, seconds_,
                         vec4(glm::normalize(kToSun), 0), Temple::lamps(seconds_)});
    view_.bind(context_, 0);
    look_.bind(context_, 1);
    for (UINT slot = 0; slot < samplers_.size(); ++slot)
        context_.PSSetSamplers(slot, 1, samplers_.at(slot).GetAddressOf());
}

void Renderer::drawProps(const Pipeline& pipeline, std::span<const Prop> props) const {
    pipeline.bind(context_);
    for (const Prop& prop : props) {
        bindTextures(context_, kEnvironmentSlot, {(prop.look.metalness > 0 ? templeCube_ : skyCube_).Get()});
        prop.draw(context_, look_);
    }
}

void Renderer::drawShadows(std::span<const Prop> props) const {
    beginPass(nullptr, shadowMap_, sunProjection(), {});
    drawProps(shadowPass_, props);
}

void Renderer::drawLitProps(const Pipeline& pipeline, std::span<const Prop> props) const {
    bindTextures(context_, kShadowSlot, {shadowMap_.view.Get()});
    drawProps(pipeline, props);
}

void Renderer::drawWater() const {
    bindTextures(context_, kMirrorSlot, {screen_.mirror.view.Get()});
    drawLitProps(waterPass_, std::array{Prop{&lake_, &ripples_}});
}

void Renderer::drawSky() const {
    bindTextures(context_, kCloudSlot, {clouds_.Get()});
    skyPass_.bind(context_);
    context_.Draw(3, 0);
}

TextureView Renderer::captureEnvironment(std::span<const Prop> props) const {
    D3D11_TEXTURE2D_DESC description =
        describeTexture(ivec2(kCubeSide), kHdrFormat, D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE);
    description.MipLevels = 0;
    description.ArraySize = 6;
    description.MiscFlags = D3D11_RESOURCE_MISC_TEXTURECUBE | D3D11_RESOURCE_MISC_GENERATE_MIPS;
    const Com<ID3D11Texture2D> cube = gpu_.texture(description);
    const Target depth = gpu_.depthTarget(ivec2(kCubeSide));
    for (UINT face = 0; face < description.ArraySize; ++face) {
        const vec3 forward = kCubeFaces.at(face);
        const vec3 up = forward.y == 0 ? kUp : vec3(0, 0, -forward.y);
        const Camera camera{Temple::kCentre, Temple::kCentre + forward, kPi / 2, up};
        const D3D11_RENDER_TARGET_VIEW_DESC faceView{
            .Format = kHdrFormat, .ViewDimension = D3D11_RTV_DIMENSION_TEXTURE2DARRAY, .Texture2DArray = {0, face, 1}};
        const Com<ID3D11RenderTargetView> target = gpu_.colourView(cube.Get(), &faceView);
        beginPass(target.Get(), depth, camera.viewProjection(depth.size), camera.eye);
        drawLitProps(litPass_, props);
        drawSky();
    }
    context_.ClearState();
    const D3D11_SHADER_RESOURCE_VIEW_DESC wholeCube{
        .Format = kHdrFormat, .ViewDimension = D3D11_SRV_DIMENSION_TEXTURECUBE, .TextureCube = {0, UINT_MAX}};
    TextureView view = gpu_.view(cube.Get(), &wholeCube);
    context_.GenerateMips(view.Get());
    return view;
}

} // namespace demo
