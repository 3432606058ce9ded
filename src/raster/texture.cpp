#include "raster/texture.h"

#include "jit/maths.h"
#include "jit/scatter.h"

namespace weft::raster {

using namespace jit;

Texture::Texture(Builder& builder, const TextureKey& key, Dimension dimension, Pointer data, Pointer descriptor)
    : builder_(builder), key_(key), dimension_(dimension), data_(data), descriptor_(descriptor) {
    if (!key.isDecoded) return;
    gate_ = data + -TextureDescriptor::kGateBytes;
    data_ = data + builder.load<Scalar>(descriptor + offsetof(TextureDescriptor, firstByte));
}

bool Texture::isBuffer() const { return dimension_ == Dimension::Buffer || dimension_ >= Dimension::RawBuffer; }

bool Texture::isBound() const {
    if (dimension_ < Dimension::RawBuffer && key_.format == Format::UNKNOWN) return false;
    return key_.kind == (isBuffer() ? TextureKey::Kind::Buffer : TextureKey::Kind::Texture);
}

bool Texture::isArray() const { return dimension_ >= Dimension::Texture1DArray && dimension_ <= Dimension::CubeArray; }

uint32_t Texture::axes() const {
    if (isBuffer() || dimension_ == Dimension::Texture1D || dimension_ == Dimension::Texture1DArray) return 1;
    return dimension_ == Dimension::Texture3D ? 3 : 2;
}

Int Texture::lastLevel() const { return key_.mipmapped ? field(offsetof(TextureDescriptor, lastLevel)) : Int(0); }

Float Texture::minLevel() const {
    return key_.hasMinLevel ? Float{field(offsetof(TextureDescriptor, minLevel))} : Float(0.0F);
}

Mask Texture::allows(Int level) const {
    if (!key_.hasMinLevel) return true;
    return (minLevel() <= toFloat(lastLevel())) & (level >= truncate(minLevel()));
}

Texture::Level Texture::level(Int index, bool perQuad) const {
    const Int offsets = index * sizeof(TextureDescriptor::Level);
    const auto read = [&](size_t offset) -> Int4 {
        const Pointer records = descriptor_ + (offsetof(TextureDescriptor, levels) + offset);
        if (!perQuad || isUniform(offsets)) return builder_.gather(records, offsets, 4);
        const Int record = builder_.loadQuads([&](uint32_t quad) { return records + lane(offsets, quad * 4); });
        return {quadLane(record, 0), quadLane(record, 1), quadLane(record, 2), quadLane(record, 3)};
    };
    const Int4 plane = read(0);
    const Int4 volume = axes() == 3 || isMultisampled() ? read(offsetof(TextureDescriptor::Level, depth)) : Int4{};
    return {{Float{plane[0]}, Float{plane[1]}, Float{volume[0]}},
            {format().bytes, plane[2], volume[1]},
            key_.isDecoded ? builder_.await(plane[3], gate_) : plane[3]};
}

Int Texture::layerOffset(Int layer) const {
    return minUnsigned(layer, field(offsetof(TextureDescriptor, layerCount)) - 1) *
           field(offsetof(TextureDescriptor, layerPitch));
}

Int4 Texture::fetch(Int offsets) const {
    return builder_.gather(data_ + -TextureDescriptor::kBias, offsets, wordsOf(format()));
}

std::array<Int4, 2> Texture::fetchPair(Int offsets) const {
    const uint32_t bytes = format().bytes;
    if (bytes > 8) return {fetch(offsets), fetch(offsets + bytes)};
    const Int4 words = builder_.gather(data_ + -TextureDescriptor::kBias, offsets, (2 * bytes + 3) / 4);
    if (bytes == 8) return {Int4{words[0], words[1]}, Int4{words[2], words[3]}};
    return {Int4{words[0]}, Int4{bytes == 4 ? words[1] : words[0] >> bytes * 8}};
}

Int4 Texture::fetchInPairs(Int offsets) const {
    if (!gainsFromPairs() || isUniform(offsets)) return fetch(offsets);
    const auto from = [&](uint32_t first) {
        return builder_.loadQuads(
            [&](uint32_t quad) { return data_ + -TextureDescriptor::kBias + lane(offsets, quad * 4 + first); });
    };
    if (format().bytes == 4) return {shuffle(from(0), from(2), 0, 1, 0, 1)};
    return {shuffle(from(0), from(2), 0, 2, 0, 2), shuffle(from(0), from(2), 1, 3, 1, 3)};
}

std::pair<Int, Mask> Texture::locate(const Int4& coordinates, Int levelIndex, Int sample) const {
    Mask inside = true;
    Int offset = TextureDescriptor::kBias;
    const auto step = [&](Int index, Int count, Int pitch) {
        const Int limited = minUnsigned(index, count - 1);
        inside = inside & (limited == index);
        offset = offset + limited * pitch;
    };
    if (isBuffer()) {
        step(coordinates[0], field(offsetof(TextureDescriptor, elementCount)), format().bytes);
        return {offset, inside};
    }
    const Int limitedLevel = minUnsigned(levelIndex, lastLevel());
    const Level found = level(limitedLevel);
    inside = (limitedLevel == levelIndex) & allows(levelIndex);
    offset = found.offset;
    for (uint32_t axis = 0; axis < axes(); ++axis) step(coordinates[axis], toInt(found.size[axis]), found.pitch[axis]);
    if (isArray())
        step(coordinates[axes()], field(offsetof(TextureDescriptor, layerCount)),
             field(offsetof(TextureDescriptor, layerPitch)));
    if (isMultisampled()) step(sample, samples(), found.pitch[2]);
    return {offset, inside};
}

Int4 Texture::load(const Int4& coordinates, Int levelIndex, Int sample, Neighbours neighbours, Memory memory) const {
    const auto [offset, inside] = locate(coordinates, levelIndex, sample);
    const Places places{data_ + -TextureDescriptor::kBias, offset, neighbours == Neighbours::MayBeInRow};
    Int4 words = neighbours == Neighbours::InPairs ? fetchInPairs(offset) : loadEach(places, wordsOf(format()), memory);
    for (Int& word : words) word = select(inside, word, 0);
    return unpack(format(), words);
}

Int4 Texture::size(Int levelIndex) const {
    if (isBuffer()) return {field(offsetof(TextureDescriptor, elementCount))};
    const Int limitedLevel = minUnsigned(levelIndex, lastLevel());
    const Level found = level(limitedLevel);
    Int4 sizes;
    for (uint32_t axis = 0; axis < axes(); ++axis) sizes[axis] = toInt(found.size[axis]);
    if (isArray())
        sizes[axes()] = divideUnsigned(field(offsetof(TextureDescriptor, layerCount)), isCube() ? 6 : 1).first;
    for (Int& size : sizes) size = select(limitedLevel == levelIndex, size, 0);
    sizes[3] = lastLevel() + 1;
    return sizes;
}

} // namespace weft::raster
