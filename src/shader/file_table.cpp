#include "shader/file_table.h"

#include <gsl/assert>

namespace weft::shader {
namespace {

using enum FileAccess;
using namespace stages;

constexpr FileInfo vector(std::string_view name, FileAccess access, uint8_t indices, StageMask allowed = kAll) {
    return {name, access, indices, false, allowed};
}

constexpr FileInfo scalar(std::string_view name, FileAccess access, StageMask allowed) {
    return {name, access, 0, true, allowed};
}

constexpr StageMask kNever = 0;

// In the order of File.
constexpr std::array kFiles{
    vector("r", ReadWrite, 1),
    vector("v", Read, 1, kGraphics & ~kDomain),
    vector("o", Write, 1, kGraphics),
    vector("x", ReadWrite, 2),
    vector("l", Read, 0),
    vector("d", Read, 0),
    vector("s", Object, 1),
    vector("t", Object, 1),
    vector("cb", Read, 2),
    vector("icb", Read, 1),
    vector("l", Object, 1),
    scalar("vPrim", Read, kPixel | kGeometry | kHull | kDomain),
    scalar("oDepth", Write, kPixel),
    vector("null", Write, 0),
    vector("rasterizer", Object, 0, kPixel),
    scalar("oMask", Write, kPixel),
    vector("m", Object, 1, kGeometry),
    vector("fb", Object, 1),
    vector("ft", Object, 1, kNever),
    vector("fp", Object, 2),
    vector("fi", Object, 1, kNever),
    vector("fo", Object, 1, kNever),
    scalar("vOutputControlPointID", Read, kHull),
    scalar("vForkInstanceID", Read, kHull),
    scalar("vJoinInstanceID", Read, kHull),
    vector("vicp", Read, 2, kHull | kDomain),
    vector("vocp", Read, 2, kHull),
    vector("vpc", Read, 1, kHull | kDomain),
    vector("vDomain", Read, 0, kDomain),
    vector("this", Read, 1),
    vector("u", Object, 1),
    vector("g", Object, 1, kCompute),
    vector("vThreadID", Read, 0, kCompute),
    vector("vThreadGroupID", Read, 0, kCompute),
    vector("vThreadIDInGroup", Read, 0, kCompute),
    scalar("vCoverage", Read, kPixel),
    scalar("vThreadIDInGroupFlattened", Read, kCompute),
    scalar("vGSInstanceID", Read, kGeometry),
    scalar("oDepthGE", Write, kPixel),
    scalar("oDepthLE", Write, kPixel),
    vector("vCycleCounter", Read, 0),
    scalar("oStencilRef", Write, kPixel),
    scalar("vInnerCoverage", Read, kPixel),
};
static_assert(kFiles.size() == kFileCount);

} // namespace

const FileInfo& info(File file) {
    Expects(static_cast<uint32_t>(file) < kFileCount);
    return kFiles[static_cast<size_t>(file)];
}

uint32_t indexCount(File file, Stage stage) {
    const bool perVertex = file == File::Input && (stage == Stage::Geometry || stage == Stage::Hull);
    return perVertex ? 2 : info(file).indices;
}

} // namespace weft::shader
