#pragma once

#include "kit/image.h"

namespace compare {

/// How two pictures of one size differ, in levels of an 8-bit channel.
struct Difference {
    size_t pixels = 0;  ///< Those with a channel that is off by more than is allowed.
    double percent = 0; ///< The same, of all pixels.
    int largest = 0;
    double mean = 0; ///< Over the colour channels of all pixels.
};

/// Throws std::runtime_error if the sizes differ.
Difference measure(const kit::Image& expected, const kit::Image& actual, int allowedLevels);

/// The expected picture in faint grey, with red where the other is off by more than is allowed, and yellow where by
/// less. Where only one of them has a pixel, it is red.
kit::Image paintDifference(const kit::Image& expected, const kit::Image& actual, int allowedLevels);

} // namespace compare
