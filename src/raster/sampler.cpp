#include "raster/sampler.h"

#include "jit/maths.h"
#include "jit/packer.h"
#include "raster/texel_address.h"
#include "raster/texel_filter.h"

#include <algorithm>

namespace weft::raster {
namespace {

using namespace jit;
using Vector3 = std::array<Float, 3>;
using Blend = TexelFilter::Blend;
using Corners = TexelFilter::Corners;

/// Four values that outlive a branch.
class Merged {
public:
    explicit Merged(Builder& builder)
        : values_{Variable<Int>(builder), Variable<Int>(builder), Variable<Int>(builder), Variable<Int>(builder)} {}
    void set(const Int4& values) const {
        for (size_t i = 0; i < 4; ++i) values_[i].set(values[i]);
    }
    [[nodiscard]] Int4 get() const { return {values_[0].get(), values_[1].get(), values_[2].get(), values_[3].get()}; }

private:
    std::array<Variable<Int>, 4> values_;
};

Int4 selectWords(Mask mask, const Int4& a, const Int4& b) {
    return {select(mask, a[0], b[0]), select(mask, a[1], b[1]), select(mask, a[2], b[2]), select(mask, a[3], b[3])};
}

class Sampling {
public:
    Sampling(const Texture& texture, const BoundSampler& sampler, const SampleRequest& request)
        : texture_(texture), builder_(texture.builder()), key_(sampler.key), desc_(sampler.desc), request_(request),
          filter_(texture.format(), key_.compare, request.reference),
          position_{request.coordinates[0], request.coordinates[1], request.coordinates[2]},
          perQuad_(!request.level && !request.gradients && !request.bias) {
        if (isInteger(texture.format())) key_.minLinear = key_.magLinear = key_.mipLinear = key_.anisotropic = false;
        if (texture.axes() != 2 || texture.isCube() || request.level) key_.anisotropic = false;

        const Float layer = request.coordinates[texture.isCube() ? 3 : texture.axes()];
        if (texture.isArray()) firstLayer_ = toInt(clamp(layer, 0.0F, 4096.0F));
        if (texture.isCube())
            enterCube();
        else if (texture.isArray())
            layerOffset_ = texture.layerOffset(firstLayer_);
    }

    Int4 sample() {
        const bool needsLevel = key_.minLinear != key_.magLinear || key_.anisotropic;
        const Float level = needsLevel ? clampedBySampler(biasedLevel()) : Float(0.0F);
        linear_ = key_.minLinear == key_.magLinear ? Mask(key_.minLinear) : (level > 0.0F) ^ Mask(key_.magLinear);
        if (!texture_.key().mipmapped && linear_.is(0)) return filter_.values(nearest(texture_.level(0), position_));

        const Int fixed = texture_.key().mipmapped ? fixedLevel() : Int(0);
        const Int index = (key_.mipLinear ? fixed : fixed + 128) >> 8;
        const Int weight = key_.mipLinear ? fixed & 0xff : Int(0);
        return key_.anisotropic ? anisotropic(index, weight) : filter_.finish(trilinear(index, weight, position_));
    }

    Int4 gather(uint32_t channel) {
        const auto pick = [&](const Corners& corners, Int /*across*/, Int /*down*/) {
            const auto value = [&](size_t i) { return filter_.values(corners[i])[channel]; };
            return Int4{value(2), value(3), value(1), value(0)};
        };
        const Texture::Level level = texture_.level(0);
        if (texture_.isCube()) return seamless(level, pick);
        const Taps across = taps(level, position_, 0, Footprint::Gather);
        const Taps down = taps(level, position_, 1, Footprint::Gather);
        return pick(fetchCorners(level, level.offset + layerOffset_, true, across, down), 0, 0);
    }

    std::array<Float, 2> queryLevel() {
        const Float level = biasedLevel();
        return {select(texture_.allows(texture_.lastLevel()), clampedByView(clampedBySampler(level)), 0.0F), level};
    }

    /// What is read out of bounds.
    [[nodiscard]] Int4 missing() const { return filter_.values({}); }

private:
    Float parameter(size_t offset) { return builder_.loadSplat<Float>(desc_ + offset); }
    Float clampedBySampler(Float level) {
        return max(min(level, parameter(offsetof(SamplerDesc, maxLod))), lowestLevel());
    }
    Float lowestLevel() {
        const Float level = parameter(offsetof(SamplerDesc, minLod));
        return texture_.key().hasMinLevel ? max(level, texture_.minLevel()) : level;
    }
    Float clampedByView(Float level) { return clamp(level, 0.0F, toFloat(texture_.lastLevel())); }

    /// In 256ths.
    Int fixedLevel() {
        const auto find = [&] { return toInt(clampedByView(clampedBySampler(biasedLevel())) * 256.0F); };
        if (!perQuad_ || key_.minLinear != key_.magLinear || key_.anisotropic) return find();
        // Where a texture is magnified, a predicted branch spares the fetch a long wait for the logarithm.
        const Mask staysAtFirst = max(parameter(offsetof(SamplerDesc, lodBias)), lowestLevel()) <= 0.0F;
        const Variable<Int> fixed(builder_, 0);
        builder_.when(any(~(squaredStep() <= select(staysAtFirst, Float(1.001F), -1.0F))), [&] { fixed.set(find()); });
        return fixed.get();
    }

    void enterCube() {
        const Int layers = texture_.field(offsetof(TextureDescriptor, layerCount));
        if (texture_.isArray()) firstLayer_ = min(firstLayer_ * 6, max(layers - 6, 0));
        face_.emplace(position_);
        const auto [s, t, major] = face_->project(position_);
        faceScale_ = 0.5F / major;
        position_ = {mulAdd(s, faceScale_, 0.5F), mulAdd(t, faceScale_, 0.5F), 0.0F};
        layerOffset_ = texture_.layerOffset(firstLayer_ + face_->index());
        key_.address.fill(Address::Clamp);
    }

    /// For a value that may have been worked out across each quad.
    [[nodiscard]] Float settled(Float value) const {
        return request_.packer && !request_.gradients ? request_.packer->settle(value) : value;
    }

    /// How the position changes to the next pixel across (0) or down (1).
    Vector3 gradient(uint32_t direction) {
        Vector3 change;
        for (size_t i = 0; i < 3; ++i) {
            const Float coordinate = request_.coordinates[i];
            change[i] = request_.gradients ? (*request_.gradients)[direction][i]
                                           : quadLane(coordinate, direction + 1) - quadLane(coordinate, 0);
        }
        if (!face_) return change;
        const auto [s, t, major] = face_->project(change);
        const auto onFace = [&, major = major](Float minor, Float place) {
            const Float value = negatedMulAdd(mulAdd(place, 2.0F, -1.0F), major, minor) * faceScale_;
            return request_.gradients ? value : quadLane(value, 0);
        };
        return {onFace(s, position_[0]), onFace(t, position_[1]), 0.0F};
    }

    Float squaredLength(const Vector3& change) {
        const Vector3 size = texture_.level(0).size;
        Float sum = (change[0] * size[0]) * (change[0] * size[0]);
        for (size_t i = 1; i < texture_.axes(); ++i) sum = mulAdd(change[i] * size[i], change[i] * size[i], sum);
        return sum;
    }

    /// In the usual case, a quad's four lanes hold its four gradients.
    Float squaredStepOfQuad() {
        const Int record = builder_.loadQuad(texture_.firstLevelRecord());
        const Float changes =
            shuffle(position_[0], position_[1], 1, 2, 1, 2) - shuffle(position_[0], position_[1], 0, 0, 0, 0);
        const Float texels = changes * Float{shuffle(record, 0, 0, 1, 1)};
        const Float squares = texels * texels;
        const Float lengths = squares + shuffle(squares, 2, 3, 0, 1);
        return max(quadLane(lengths, 0), quadLane(lengths, 1));
    }

    Float squaredStep() {
        if (key_.anisotropic) return findLineOfAnisotropy();
        const bool usual = texture_.axes() == 2 && !face_ && !request_.gradients && !position_[0].isConstant();
        return settled(usual ? squaredStepOfQuad() : max(squaredLength(gradient(0)), squaredLength(gradient(1))));
    }

    /// Returns the square of the footprint's width.
    Float findLineOfAnisotropy() {
        const auto inPlane = [&](const Vector3& change) { return Vector3{settled(change[0]), settled(change[1])}; };
        const Vector3 across = inPlane(gradient(0));
        const Vector3 down = inPlane(gradient(1));
        const Vector3 size = texture_.level(0).size;
        const Mask acrossIsLonger = squaredLength(across) > squaredLength(down);
        const Float squaredMajor = max(squaredLength(across), squaredLength(down));
        const Float area = abs(mulSub(across[0], down[1], across[1] * down[0])) * (size[0] * size[1]);
        const Float most = toFloat(builder_.loadSplat<Int>(desc_ + offsetof(SamplerDesc, maxAnisotropy)) & 0xff);
        const Float ratio = clamp(squaredMajor / area, 1.0F, most);
        // A footprint that is narrower than a texel needs only a tap for each texel along it.
        tapCount_ = round(clamp(sqrt(squaredMajor), 1.0F, ratio) - 0x1p-6F, Rounding::Up);
        for (size_t i = 0; i < 2; ++i) line_[i] = select(acrossIsLonger, across[i], down[i]);
        return squaredMajor / (ratio * ratio);
    }

    Float biasedLevel() {
        const Float bias = parameter(offsetof(SamplerDesc, lodBias));
        if (request_.level) return *request_.level + bias;
        return mulAdd(roughLog2(squaredStep()), 0.5F, request_.bias ? *request_.bias + bias : bias);
    }

    Taps taps(const Texture::Level& level, const Vector3& position, uint32_t axis, Footprint footprint) {
        if (axis >= texture_.axes()) return {};
        const Int offset = request_.offset[axis];
        const Float coordinate = offset.is(0) ? position[axis] : position[axis] + toFloat(offset) / level.size[axis];
        return findTaps(coordinate, level.size[axis], key_.address[axis], footprint, texture_.key().hasApron);
    }

    Taps filterTaps(const Texture::Level& level, const Vector3& position, uint32_t axis) {
        const Taps linear = taps(level, position, axis, Footprint::Linear);
        if (linear_.isConstant()) return linear;
        Taps point = taps(level, position, axis, Footprint::Point);
        point.index[1] = point.index[0];
        return select(linear_, linear, point);
    }

    Int4 withBorder(Mask inside, const Int4& words) {
        if (inside.is(~0U)) return words;
        Int4 color;
        for (size_t i = 0; i < 4; ++i) color[i] = Int{parameter(offsetof(SamplerDesc, border) + i * 4)};
        return selectWords(inside, words, pack(texture_.format(), color));
    }

    /// For where a texel is likely to map to a pixel.
    Int4 fetchMostlyInPairs(Int offsets) {
        if (!perQuad_ || request_.packer || !texture_.gainsFromPairs()) return texture_.fetch(offsets);
        const Int steps = builder_.table([&](uint32_t lane) { return lane % 2 * texture_.format().bytes; });
        const Merged words(builder_);
        builder_.either(
            all(offsets == shuffle(offsets, 0, 0, 2, 2) + steps), [&] { words.set(texture_.fetchInPairs(offsets)); },
            [&] { words.set(texture_.fetch(offsets)); });
        return words.get();
    }

    Int4 nearest(const Texture::Level& level, const Vector3& position) {
        Int offset = level.offset + layerOffset_;
        Mask inside = true;
        for (uint32_t axis = 0; axis < texture_.axes(); ++axis) {
            const Taps found = taps(level, position, axis, Footprint::Point);
            offset = offset + found.index[0] * level.pitch[axis];
            inside = inside & found.inside[0];
        }
        return withBorder(inside, texture_.key().mipmapped ? texture_.fetch(offset) : fetchMostlyInPairs(offset));
    }

    Corners fetchCorners(const Texture::Level& level, Int base, Mask inside, const Taps& across, const Taps& down) {
        Corners corners;
        const auto column = [&](Int index) { return base + index * level.pitch[0]; };
        for (size_t row = 0; row < 2; ++row) {
            const Int rowOffset = down.index[row] * level.pitch[1];
            const std::array<Int4, 2> pair = across.pairStart
                                                 ? texture_.fetchPair(column(*across.pairStart) + rowOffset)
                                                 : std::array{texture_.fetch(column(across.index[0]) + rowOffset),
                                                              texture_.fetch(column(across.index[1]) + rowOffset)};
            for (size_t i = 0; i < 2; ++i)
                corners[row * 2 + i] = withBorder(inside & down.inside[row] & across.inside[i], pair[i]);
        }
        return corners;
    }

    /// The offset of a texel that may lie one step off its face.
    Int aroundEdge(const Texture::Level& level, Int x, Int y) {
        const Float size = level.size[0];
        const auto onFace = [&](Int index) {
            return clamp(mulAdd(toFloat(index), 2.0F, 1.0F) / size - 1.0F, -1 - 0x1p-16F, 1 + 0x1p-16F);
        };
        const Vector3 direction = face_->direction(onFace(x), onFace(y));
        const CubeFace face(direction);
        const auto [s, t, major] = face.project(direction);
        const auto texel = [&, major = major](Float minor, size_t axis) {
            const Float extent = level.size[axis];
            return truncate(clamp(mulAdd(minor / major, 0.5F, 0.5F) * extent, 0.0F, extent - 1.0F)) * level.pitch[axis];
        };
        return level.offset + texture_.layerOffset(firstLayer_ + face.index()) + texel(s, 0) + texel(t, 1);
    }

    /// Filters across the edges of a cube's faces.
    template <class Combine>
    Int4 seamless(const Texture::Level& level, Combine combine) {
        std::array<Int, 2> first;
        std::array<Int, 2> weight;
        std::array<Mask, 2> before;
        std::array<Mask, 2> after;
        for (size_t axis = 0; axis < 2; ++axis) {
            const Float size = level.size[axis];
            Int fixed = toInt(mulAdd(saturate(position_[axis]), size * 256.0F, -128.0F));
            if (!linear_.isConstant()) fixed = select(linear_, fixed, min(fixed + 128, toInt(size) * 256 - 1) & ~0xff);
            first[axis] = shiftRightSigned(fixed, 8);
            weight[axis] = fixed & 0xff;
            before[axis] = first[axis] < 0;
            after[axis] = first[axis] == toInt(size) - 1;
        }
        const Merged result(builder_);
        const Condition atEdge = any(before[0] | before[1] | after[0] | after[1]);
        builder_.when(!atEdge, [&] {
            // Clamped, since loads may be hoisted out of this branch.
            const Int top = clamp(first[1], 0, toInt(level.size[1]) - 1);
            const Taps across{.index = {}, .weight = 0, .pairStart = first[0]};
            const Taps down{.index = {top, min(top + 1, toInt(level.size[1]) - 1)}, .weight = 0};
            result.set(
                combine(fetchCorners(level, level.offset + layerOffset_, true, across, down), weight[0], weight[1]));
        });
        builder_.when(atEdge, [&] {
            Corners fetched;
            for (uint32_t i = 0; i < 4; ++i)
                fetched[i] = texture_.fetch(aroundEdge(level, first[0] + i % 2, first[1] + i / 2));
            Corners corners;
            for (uint32_t i = 0; i < 4; ++i) {
                // Only three texels meet at a corner of the cube, so the fourth's weight goes to its neighbours.
                const Mask missing = (i % 2 ? after : before)[0] & (i / 2 ? after : before)[1];
                const uint32_t neighbour = std::min(i ^ 1, i ^ 2);
                corners[i] =
                    selectWords(missing, filter_.between(fetched[neighbour], fetched[neighbour ^ 3]), fetched[i]);
            }
            result.set(combine(corners, weight[0], weight[1]));
        });
        return result.get();
    }

    Blend filterLevel(Int index, const Vector3& position) {
        const Texture::Level level = texture_.level(index, perQuad_ && !request_.packer);
        if (linear_.is(0)) return filter_.single(nearest(level, position));
        if (face_)
            return seamless(level, [&](const Corners& corners, Int across, Int down) {
                return filter_.bilinear(corners, across, down);
            });

        const Taps across = filterTaps(level, position, 0);
        const Taps down = filterTaps(level, position, 1);
        const Taps deep = filterTaps(level, position, 2);
        const auto rowsAt = [&](Int base, Int column) {
            const Int left = base + column * level.pitch[0];
            return std::array{left + down.index[0] * level.pitch[1], left + down.index[1] * level.pitch[1]};
        };
        const auto slice = [&](size_t i) {
            const Int base = level.offset + layerOffset_ + deep.index[i] * level.pitch[2];
            const Mask inside = deep.inside[i] & across.inside[0] & down.inside[0];
            if (!inside.is(~0U) || !across.pairStart || isUniform(across.weight) || isUniform(down.weight) ||
                !filter_.gainsFromRows(builder_, request_.channels))
                return filter_.bilinear(fetchCorners(level, base, deep.inside[i], across, down), across.weight,
                                        down.weight);
            return filter_.bilinearInMemory(texture_.data() + -TextureDescriptor::kBias,
                                            rowsAt(base, *across.pairStart), across.weight, down.weight);
        };
        if (texture_.axes() == 2 && !texture_.key().mipmapped && !key_.anisotropic && !isUniform(across.weight)) {
            // Interfaces and post-processing mostly sample such textures at the centres of their texels.
            const Merged result(builder_);
            // Made before the branch, which lets its loads start early.
            const std::array rows = rowsAt(level.offset + layerOffset_, across.index[0]);
            const auto firstCorner = [&] {
                result.set(filter_.single(withBorder(across.inside[0] & down.inside[0], fetchMostlyInPairs(rows[0]))));
            };
            builder_.either(any((across.weight | down.weight) > 0), [&] { result.set(slice(0)); }, firstCorner);
            return result.get();
        }
        const Blend front = slice(0);
        return texture_.axes() == 3 ? filter_.mix(front, slice(1), deep.weight) : front;
    }

    Blend trilinear(Int index, Int weight, const Vector3& position) {
        const Blend first = filterLevel(index, position);
        if (weight.is(0)) return first;
        const Merged result(builder_);
        result.set(first);
        builder_.when(any(weight > 0), [&] {
            // A lane with no weight reads the same level again, so that its result does not depend on other lanes.
            const Blend second = filterLevel(index + min(weight, 1), position);
            result.set(filter_.mix(result.get(), second, weight));
        });
        return result.get();
    }

    Int4 anisotropic(Int index, Int weight) {
        const Merged mean(builder_);
        mean.set({});
        const Variable<Float> taken(builder_, 0.0F);
        const Float spacing = 1.0F / tapCount_;
        builder_.repeat([&] {
            const Float tap = taken.get();
            const Float along = mulAdd(min(tap, tapCount_ - 1.0F) + 0.5F, spacing, -0.5F);
            const Vector3 position{mulAdd(along, line_[0], position_[0]), mulAdd(along, line_[1], position_[1]), 0.0F};
            const Int4 values = filter_.finish(trilinear(index, weight, position));
            // A running mean keeps a constant texture's value exactly.
            const Float share = select(tap < tapCount_, 1.0F / (tap + 1.0F), 0.0F);
            Int4 means = mean.get();
            for (size_t i = 0; i < 4; ++i) means[i] = Int{lerp(Float{means[i]}, Float{values[i]}, share)};
            mean.set(means);
            taken.set(tap + 1.0F);
            return any(tap + 1.0F < tapCount_);
        });
        return mean.get();
    }

    const Texture& texture_;
    Builder& builder_;
    SamplerKey key_;
    Pointer desc_;
    const SampleRequest& request_;
    TexelFilter filter_;
    Vector3 position_;
    bool perQuad_;
    Mask linear_ = true;
    Int firstLayer_;
    Int layerOffset_;
    std::optional<CubeFace> face_;
    Float faceScale_;
    Float tapCount_;
    std::array<Float, 2> line_;
};

} // namespace

Int4 sample(const Texture& texture, const BoundSampler& sampler, const SampleRequest& request) {
    Sampling sampling(texture, sampler, request);
    return selectWords(texture.allows(texture.lastLevel()), sampling.sample(), sampling.missing());
}

Int4 gatherTexels(const Texture& texture, const BoundSampler& sampler, const SampleRequest& request, uint32_t channel) {
    Sampling sampling(texture, sampler, request);
    const Int missing = sampling.missing()[channel];
    return selectWords(texture.allows(0), sampling.gather(channel), {missing, missing, missing, missing});
}

std::array<Float, 2> queryLevel(const Texture& texture, const BoundSampler& sampler, const SampleRequest& request) {
    return Sampling(texture, sampler, request).queryLevel();
}

} // namespace weft::raster
