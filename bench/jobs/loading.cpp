// What a loading screen does. In each scene a frame does one kind of work on 8 textures of the stage's size, and then
// shows them small.

#include "canvas.h"
#include "world.h"

#include <bytecode.h>

namespace bench {
namespace {

constexpr DXGI_FORMAT kRgba8 = DXGI_FORMAT_R8G8B8A8_UNORM;
constexpr std::array kPatterns{bricks, tiles, planks, wovenMetal};

class LoadingScene : public Scene {
public:
    explicit LoadingScene(const Stage& stage)
        : gpu_(stage.gpu), context_(stage.gpu.context()), size_(stage.size / 4 * 4), count_(stage.scaled(8)),
          canvas_(stage) {}

    void draw(float seconds) final {
        // The sources move on by one each frame.
        const auto frame = static_cast<int>(std::lround(30 * seconds));
        std::vector<TextureView> results(count_);
        for (int i = 0; i < count_; ++i) results[i] = produce(i, i + frame);
        canvas_.clipTo({{}, Canvas::kSize});
        for (int i = 0; i < count_; ++i) canvas_.picture(Canvas::gridCell(i, count_), results[i]);
        canvas_.drawFrame();
    }

protected:
    /// Does the work for one texture, from the source of that number, modulo their count.
    virtual TextureView produce(int texture, int source) = 0;

    [[nodiscard]] Image sourceImage(size_t source) const {
        const Image tile = opaqueImage(kPatterns.at(source), 256);
        Image image(size_);
        for (int y = 0; y < size_.y; ++y)
            for (int x = 0; x < size_.x; ++x) image.at({x, y}) = tile.clamped(ivec2(x, y) % tile.size);
        return image;
    }

    [[nodiscard]] std::vector<Target> sourceTargets() const {
        std::vector<Target> sources;
        for (size_t i = 0; i < kPatterns.size(); ++i) {
            sources.push_back(gpu_.colourTarget(size_));
            update(sources.back(), sourceImage(i));
        }
        return sources;
    }

    /// As many as there are textures, with the formats in turn.
    [[nodiscard]] std::vector<Target> targets(const std::vector<DXGI_FORMAT>& formats = {kRgba8}) const {
        std::vector<Target> made(count_);
        for (size_t i = 0; i < made.size(); ++i) made[i] = gpu_.colourTarget(size_, formats[i % formats.size()]);
        return made;
    }

    void update(const Target& target, const Image& image) const {
        context_.UpdateSubresource(target.texture.Get(), 0, nullptr, image.pixels.data(), size_.x * sizeof(Pixel), 0);
    }

    const Gpu& gpu_;
    Context& context_;
    const ivec2 size_;
    const int count_;

private:
    Canvas canvas_;
};

template <class Item>
const Item& inTurn(const std::vector<Item>& items, int number) {
    return items[number % items.size()];
}

std::vector<DXGI_FORMAT> commonFormats() {
    return {DXGI_FORMAT_B8G8R8A8_UNORM, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, DXGI_FORMAT_R10G10B10A2_UNORM, kHdrFormat};
}

/// Creates textures with their mipmaps, as RGBA8, BC1, BC3 and BC5.
class UploadScene final : public LoadingScene {
public:
    explicit UploadScene(const Stage& stage) : LoadingScene(stage) {
        for (const DXGI_FORMAT format : {kRgba8, DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_BC3_UNORM, DXGI_FORMAT_BC5_UNORM})
            files_.emplace_back(sourceImage(files_.size()), format);
    }

private:
    TextureView produce(int /*texture*/, int source) override { return inTurn(files_, source).load(gpu_); }

    std::vector<TextureFile> files_;
};

class UpdateScene final : public LoadingScene {
public:
    using LoadingScene::LoadingScene;

private:
    TextureView produce(int texture, int source) override {
        update(targets_[texture], inTurn(images_, source));
        return targets_[texture].view;
    }

    std::vector<Image> images_{sourceImage(0), sourceImage(1), sourceImage(2), sourceImage(3)};
    std::vector<Target> targets_ = targets();
};

/// Copies a whole texture, and then a quarter of another into its middle.
class CopiesScene final : public LoadingScene {
public:
    using LoadingScene::LoadingScene;

private:
    TextureView produce(int texture, int source) override {
        ID3D11Texture2D* destination = targets_[texture].texture.Get();
        const glm::uvec2 half = size_ / 2;
        const D3D11_BOX quarter{0, 0, 0, half.x, half.y, 1};
        context_.CopyResource(destination, inTurn(sources_, source).texture.Get());
        context_.CopySubresourceRegion(destination, 0, half.x / 2, half.y / 2, 0,
                                       inTurn(sources_, source + 1).texture.Get(), 0, &quarter);
        return targets_[texture].view;
    }

    std::vector<Target> sources_ = sourceTargets();
    std::vector<Target> targets_ = targets();
};

/// Copies to a texture's first level, and generates the others.
class MipsScene final : public LoadingScene {
public:
    explicit MipsScene(const Stage& stage) : LoadingScene(stage) {
        auto description = describeTexture(size_, kRgba8, D3D11_BIND_RENDER_TARGET | D3D11_BIND_SHADER_RESOURCE);
        description.MipLevels = 0;
        description.MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS;
        for (int i = 0; i < count_; ++i) {
            textures_.push_back(gpu_.texture(description));
            views_.push_back(gpu_.view(textures_.back().Get()));
        }
    }

private:
    TextureView produce(int texture, int source) override {
        context_.CopySubresourceRegion(textures_[texture].Get(), 0, 0, 0, 0, inTurn(sources_, source).texture.Get(), 0,
                                       nullptr);
        context_.GenerateMips(views_[texture].Get());
        return views_[texture];
    }

    std::vector<Target> sources_ = sourceTargets();
    std::vector<Com<ID3D11Texture2D>> textures_;
    std::vector<TextureView> views_;
};

/// Resolves 4x multisampled pictures of a knot.
class ResolvesScene final : public LoadingScene {
public:
    explicit ResolvesScene(const Stage& stage) : LoadingScene(stage) {
        const World world(stage);
        const Mesh mesh(gpu_, knot({96, 12}));
        const Material material(gpu_, bricks, 128);
        const Target depth = gpu_.depthTarget(size_, 4);
        for (const float angle : {0.5F, 1.0F, 1.5F}) {
            world.beginFrame({{0, 0, -2}, {}}, 0, sources_.emplace_back(gpu_.colourTarget(size_, kRgba8, 4)), depth);
            world.plain().bind(context_);
            world.draw(context_, {&mesh, &material, {placement({}, 1, angle, {1, 0, 0})}});
        }
        context_.ClearState();
    }

private:
    TextureView produce(int texture, int source) override {
        context_.ResolveSubresource(targets_[texture].texture.Get(), 0, inTurn(sources_, source).texture.Get(), 0,
                                    kRgba8);
        return targets_[texture].view;
    }

    std::vector<Target> sources_;
    std::vector<Target> targets_ = targets();
};

/// Direct3D 11 has no copy that converts, so programs draw.
class ConvertScene final : public LoadingScene {
public:
    using LoadingScene::LoadingScene;

private:
    TextureView produce(int texture, int source) override {
        drawScreenPass(context_, copy_, targets_[texture], {inTurn(sources_, source).view.Get()});
        return targets_[texture].view;
    }

    Pipeline copy_ = screenPass(gpu_, bytecode::copyPs);
    std::vector<Target> sources_ = sourceTargets();
    std::vector<Target> targets_ = targets(commonFormats());
};

class ClearsScene final : public LoadingScene {
public:
    using LoadingScene::LoadingScene;

private:
    TextureView produce(int texture, int source) override {
        const vec4 colour(rainbow(0.13F * static_cast<float>(source)), 1);
        context_.ClearRenderTargetView(targets_[texture].colour.Get(), &colour.x);
        return targets_[texture].view;
    }

    std::vector<Target> targets_ = targets(commonFormats());
};

const Registration<UploadScene> kUpload("upload");
const Registration<UpdateScene> kUpdate("update");
const Registration<CopiesScene> kCopies("copies");
const Registration<MipsScene> kMips("mips");
const Registration<ResolvesScene> kResolves("resolves");
const Registration<ConvertScene> kConvert("convert");
const Registration<ClearsScene> kClears("clears");

} // namespace
} // namespace bench
