// A tool's desktop: 24 overlapping, translucent windows with scrolling text, bars and thumbnails, all scissored.

#include "canvas.h"
#include "kit/patterns.h"
#include "kit/texture.h"

namespace bench {
namespace {

constexpr int kWindows = 24;
constexpr int kRows = 32;
constexpr float kRowHeight = 16;
constexpr float kTitleHeight = 22;
constexpr float kPreviewWidth = 64;

class UiScene final : public Scene {
public:
    explicit UiScene(const Stage& stage) : canvas_(stage) {
        for (const Pattern pattern : {bricks, tiles, rock, planks})
            pictures_.push_back(makeTexture(stage.gpu, opaqueImage(pattern, 128), DXGI_FORMAT_R8G8B8A8_UNORM));
        Random random(6);
        for (int i = 0; i < stage.scaled(kWindows); ++i) windows_.push_back(makeWindow(i, random));
    }

    void draw(float seconds) override {
        for (const Window& window : windows_) paintWindow(window, seconds);
        canvas_.drawFrame();
    }

private:
    struct Window {
        std::string title;
        vec2 position;
        vec2 size;
        float hue;
        std::vector<std::string> rows;
    };

    static Window makeWindow(int number, Random& random) {
        constexpr std::array kWords{"Shadow", "cascade", "Texture", "budget", "Player", "velocity",
                                    "Audio",  "mixer",   "Terrain", "patch",  "Frame",  "latency"};
        const vec2 size(random.between({300, 200, 0}, {420, 340, 0}));
        const vec2 position(random.between({-20, -10, 0}, vec3(Canvas::kSize - size + 20.0F, 0)));
        Window window{"Inspector " + std::to_string(number), position, size, random.between(0, 1)};
        for (int row = 0; row < kRows; ++row) {
            std::string text;
            for (int word = 0; word < 3; ++word) text.append(kWords.at(random.below(kWords.size()))).append(" ");
            window.rows.push_back(text + "= " + std::to_string(random.below(10'000)));
        }
        return window;
    }

    void paintWindow(const Window& window, float seconds) {
        const float sway = seconds + kTurn * window.hue;
        const Box frame{glm::round(window.position + 12.0F * vec2(std::cos(sway), std::sin(sway))), window.size};
        const Pixel accent = toPixel(vec4(0.15F + 0.45F * rainbow(window.hue), 1));
        canvas_.clipTo({frame.corner - 1.0F, frame.size + 2.0F});
        canvas_.fill({frame.corner - 1.0F, frame.size + 2.0F}, {0, 0, 0, 110});
        canvas_.fill(frame, {24, 25, 30, 235});
        canvas_.fill({frame.corner, {frame.size.x, kTitleHeight}}, accent);
        canvas_.text(frame.corner + vec2(8, 4), window.title, Pixel(255));

        const Box content{frame.corner + vec2(6, kTitleHeight + 4), frame.size - vec2(12, kTitleHeight + 10)};
        paintList({content.corner, content.size - vec2(kPreviewWidth + 6, 0)}, window, seconds, accent);
        canvas_.clipTo(content);
        vec2 corner = content.corner + vec2(content.size.x - kPreviewWidth, 0);
        for (const TextureView& picture : pictures_) {
            canvas_.picture({corner, vec2(kPreviewWidth)}, picture);
            corner.y += kPreviewWidth + 4;
        }
    }

    void paintList(const Box& list, const Window& window, float seconds, Pixel accent) {
        canvas_.clipTo(list);
        const float scroll = std::round(40 * (seconds + 10 * window.hue + 10));
        const auto first = static_cast<int>(scroll / kRowHeight);
        for (int row = first; static_cast<float>(row) * kRowHeight < scroll + list.size.y; ++row) {
            const vec2 corner = list.corner + vec2(0, static_cast<float>(row) * kRowHeight - scroll);
            const float level = std::abs(2 * glm::fract(0.37F * static_cast<float>(row) + 0.3F * seconds) - 1);
            if (row % 2 == 0) canvas_.fill({corner, {list.size.x, kRowHeight}}, {255, 255, 255, 14});
            canvas_.fill({corner + vec2(2, 3), {44, 10}}, {70, 74, 86, 200});
            canvas_.fill({corner + vec2(2, 3), {std::round(44 * level), 10}}, accent);
            canvas_.text(corner + vec2(52, 1), window.rows[row % kRows], {225, 228, 232, 255});
        }
    }

    Canvas canvas_;
    std::vector<TextureView> pictures_;
    std::vector<Window> windows_;
};

const Registration<UiScene> kRegistration("ui");

} // namespace
} // namespace bench
