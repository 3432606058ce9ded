#pragma once

#include "canvas.h"

namespace bench {

/// Shows the results of many small jobs, so that they are checked as any picture is.
class Swatches {
public:
    explicit Swatches(const Stage& stage) : canvas_(stage) {}

    /// `job(vec4)` sends a colour through Direct3D, and returns the Pixel that came back.
    template <class Job>
    void draw(int count, float seconds, Job job) {
        canvas_.clipTo({{}, Canvas::kSize});
        for (int i = 0; i < count; ++i)
            canvas_.fill(Canvas::gridCell(i, count), job(vec4(rainbow(seconds + 0.37F * static_cast<float>(i)), 1)));
        canvas_.drawFrame();
    }

private:
    Canvas canvas_;
};

} // namespace bench
