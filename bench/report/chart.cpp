#include "formats.h"

#include <algorithm>
#include <cstdio>

namespace bench {

// The scale is logarithmic, so that one large ratio does not flatten the rest. Bars start from 1x, in either direction.
void printChart(const std::vector<Scene>& scenes) {
    constexpr int kWidth = 760;
    constexpr int kLeft = 180;
    constexpr int kRight = kWidth - 60;
    constexpr int kTop = 56;
    constexpr int kRow = 18;

    std::vector<std::pair<double, std::string>> bars;
    for (const Scene& scene : scenes)
        if (const auto ratio = scene.ratio()) bars.emplace_back(*ratio, scene.name);
    if (bars.empty()) throw std::runtime_error("no scene has a ratio");
    std::ranges::sort(bars, std::greater());
    const double least = std::min(1.0, bars.back().first);
    const double most = std::max(10.0, bars.front().first);
    const auto xOf = [&](double ratio) {
        return kLeft + (kRight - kLeft) * std::log(ratio / least) / std::log(most / least);
    };
    const int bottom = kTop + kRow * static_cast<int>(bars.size());

    std::printf(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>\n"
        "<rect width='100%%' height='100%%' fill='white'/>\n"
        "<text x='12' y='22' font-size='14' font-weight='bold'>Weft's speed, as a multiple of the faster "
        "peer's (logarithmic scale)</text>\n",
        kWidth, bottom + 12);
    for (const double mark : {0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0}) {
        if (mark < least || mark > most) continue;
        std::printf(
            "<path d='M%.1f %dV%d' stroke='#ccc'/><text x='%.1f' y='%d' text-anchor='middle' fill='#555'>%gx</text>\n",
            xOf(mark), kTop - 4, bottom, xOf(mark), kTop - 9, mark);
    }
    int y = kTop;
    for (const auto& [ratio, name] : bars) {
        const double start = xOf(std::min(ratio, 1.0));
        const double end = xOf(std::max(ratio, 1.0));
        std::printf("<text x='%d' y='%d' text-anchor='end'>%s</text>", kLeft - 8, y + 13, name.c_str());
        std::printf("<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>", start, y + 2, end - start, kRow - 4,
                    ratio < 1 ? "#c8553d" : "#2f6db5");
        std::printf("<text x='%.1f' y='%d'>%.1fx</text>\n", end + 5, y + 13, ratio);
        y += kRow;
    }
    std::printf("</svg>\n");
}

} // namespace bench
