#pragma once

#include "shader/program.h"

namespace weft::shader {

using StageMask = uint8_t;

constexpr StageMask maskOf(Stage stage) { return static_cast<StageMask>(1U << static_cast<uint32_t>(stage)); }

namespace stages {
constexpr StageMask kPixel = maskOf(Stage::Pixel);
constexpr StageMask kGeometry = maskOf(Stage::Geometry);
constexpr StageMask kHull = maskOf(Stage::Hull);
constexpr StageMask kDomain = maskOf(Stage::Domain);
constexpr StageMask kCompute = maskOf(Stage::Compute);
constexpr StageMask kAll = (1U << kStageCount) - 1;
constexpr StageMask kGraphics = kAll & ~kCompute;
} // namespace stages

} // namespace weft::shader
