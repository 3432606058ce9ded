#include "inspect/overlay.h"

#include <stb_easy_font.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace weft::inspect {
namespace {

constexpr int kMargin = 5;
constexpr int kLineHeight = 11;
constexpr int kLines = 6;
constexpr int kGraphWidth = 170; // A column for each frame.
constexpr int kGraphHeight = 32;
constexpr int kWidth = kGraphWidth + 2 * kMargin;
constexpr int kHeight = kLines * kLineHeight + kGraphHeight + 2 * kMargin;

constexpr uint32_t kPanel = 0xff14181f;
constexpr uint32_t kWell = 0xff242b36;
constexpr uint32_t kText = 0xffe8ecf2;
constexpr uint32_t kBar = 0xff4fb477;
constexpr uint32_t kSlowBar = 0xfff0803c;

/// The panel, of which each unit is a square of pixels.
class Canvas {
public:
    explicit Canvas(int zoom) : zoom_(zoom), pixels_(static_cast<size_t>(kWidth * kHeight * zoom * zoom), kPanel) {}

    void fill(const raster::Rect& wanted, uint32_t color) {
        const raster::Rect area = intersection(wanted, {0, 0, kWidth, kHeight});
        if (area.empty()) return;
        for (int y = area.top * zoom_; y < area.bottom * zoom_; ++y)
            std::fill_n(&pixels_[(y * kWidth + area.left) * zoom_], (area.right - area.left) * zoom_, color);
    }

    template <class... Values>
    void printLine(const char* format, Values... values) {
        struct Corner {
            float x, y, z;
            uint32_t color;
        };
        std::array<char, 64> text{};
        std::snprintf(text.data(), text.size(), format, values...);
        std::vector<std::array<Corner, 4>> strokes(8 * text.size());
        strokes.resize(stb_easy_font_print(kMargin, static_cast<float>(kMargin + lines_++ * kLineHeight), text.data(),
                                           nullptr, strokes.data(), static_cast<int>(gsl::span(strokes).size_bytes())));
        for (const auto& corners : strokes) {
            fill({static_cast<int>(corners[0].x), static_cast<int>(corners[0].y), static_cast<int>(corners[2].x),
                  static_cast<int>(corners[2].y)},
                 kText);
        }
    }

    void copyTo(command::Recorder& recorder, raster::Resource& image) const {
        const auto width = static_cast<uint32_t>(kWidth * zoom_);
        const auto height = static_cast<uint32_t>(kHeight * zoom_);
        const raster::Box box{0, 0, 0, std::min(width, image.desc().width), std::min(height, image.desc().height), 1};
        recorder.update(image, 0, box, {reinterpret_cast<const std::byte*>(pixels_.data()), width * 4, 0});
    }

private:
    int zoom_;
    int lines_ = 0;
    std::vector<uint32_t> pixels_;
};

std::string grouped(uint64_t number) {
    std::string text = std::to_string(number);
    for (ptrdiff_t place = std::ssize(text) - 3; place > 0; place -= 3) text.insert(text.begin() + place, ',');
    return text;
}

} // namespace

void Overlay::draw(const command::Queue& queue, command::Recorder& recorder, raster::Resource& image) {
    const auto now = std::chrono::steady_clock::now();
    if (previous_) milliseconds_.push_back(std::chrono::duration<float, std::milli>(now - *previous_).count());
    previous_ = now;
    if (milliseconds_.size() > kGraphWidth) milliseconds_.pop_front();
    const bool timed = !milliseconds_.empty();
    const float worst = timed ? std::ranges::max(milliseconds_) : 0;
    const float mean =
        timed ? std::reduce(milliseconds_.begin(), milliseconds_.end()) / static_cast<float>(milliseconds_.size()) : 0;

    const raster::Activity frame = queue.lastFrame();
    const raster::Activity total = queue.total();
    Canvas canvas(1 + static_cast<int>(image.desc().height / 700));
    canvas.printLine("Weft  %s, %u thread%s", queue.isa(), queue.threads(), queue.threads() == 1 ? "" : "s");
    canvas.printLine("%.0f fps  %.1f ms, worst %.1f", mean > 0 ? 1000 / mean : 0, mean, worst);
    canvas.printLine("%s draws, %s dispatches", grouped(frame.draws).c_str(), grouped(frame.dispatches).c_str());
    canvas.printLine("%s primitives", grouped(frame.primitives).c_str());
    canvas.printLine("%s pixels shaded", grouped(frame.pixelsShaded).c_str());
    canvas.printLine("%s compiles, %s in all", grouped(frame.compiles).c_str(), grouped(total.compiles).c_str());

    // One long frame must not flatten the others, so the graph ends at three times the mean.
    constexpr int kBottom = kHeight - kMargin;
    const float top = std::max(3 * mean, 0.001F);
    canvas.fill({kMargin, kBottom - kGraphHeight, kMargin + kGraphWidth, kBottom}, kWell);
    int x = kMargin + kGraphWidth - static_cast<int>(milliseconds_.size());
    for (const float time : milliseconds_) {
        const int height = std::max(1, static_cast<int>(kGraphHeight * std::min(time / top, 1.0F)));
        canvas.fill({x, kBottom - height, x + 1, kBottom}, time > 2 * mean ? kSlowBar : kBar);
        ++x;
    }
    canvas.copyTo(recorder, image);
}

} // namespace weft::inspect
