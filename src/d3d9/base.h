#pragma once

#include "d3d9/lingering.h"
#include "platform/windows/com.h"
#include "raster/state.h"
#include "shader/legacy_variant.h"

#include <d3d9.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>
#include <unordered_map>

namespace weft::d3d9 {

namespace legacy = shader::legacy;
using legacy::Matrix;
using legacy::Vector;
using raster::Box;
using raster::Rect;

constexpr uint32_t kMaxTextureSize = 8192;
constexpr uint32_t kMaxVolumeSize = 2048;
constexpr uint32_t kStreams = 16;
constexpr uint32_t kRenderTargets = legacy::kColorOutputs;
constexpr uint32_t kSamplers = legacy::kPixelSamplers + legacy::kVertexSamplers;
constexpr uint32_t kWorldMatrices = 256;
constexpr uint32_t kMaxPrimitives = 0x555555;
constexpr uint32_t kMaxAnisotropy = 16;
constexpr float kMaxPointSize = 256;

/// Refuses the call with D3DERR_INVALIDCALL.
inline void ensure(bool holds, const char* rule) { require(holds, rule, D3DERR_INVALIDCALL); }
template <class T>
T& given(T* pointer) {
    return required(pointer, D3DERR_INVALIDCALL);
}
/// Gives the program a reference to an object, if there is one.
template <class Interface, class Object>
Interface* handOut(Interface** result, Object* object) {
    return share(given(result) = object);
}

constexpr DWORD fourCc(std::string_view code) { return MAKEFOURCC(code[0], code[1], code[2], code[3]); }
constexpr D3DFORMAT fourCcFormat(std::string_view code) { return static_cast<D3DFORMAT>(fourCc(code)); }

inline Vector toVector(D3DCOLOR color) {
    const auto channel = [&](int shift) { return static_cast<float>(color >> shift & 0xff) / 255; };
    return {channel(16), channel(8), channel(0), channel(24)};
}

inline Rect toRect(const RECT& area) { return std::bit_cast<Rect>(area); }
inline Rect toRect(const Box& box) { return std::bit_cast<Rect>(std::array{box.left, box.top, box.right, box.bottom}); }
/// Negative sides become huge, and so lie outside any surface.
inline Box toBox(const Rect& area) {
    const auto sides = std::bit_cast<std::array<uint32_t, 4>>(area);
    return {sides[0], sides[1], 0, sides[2], sides[3], 1};
}
inline bool haveOneSize(const Rect& a, const Rect& b) {
    return a.right - a.left == b.right - b.left && a.bottom - a.top == b.bottom - b.top;
}

/// Calls `visit` with the number of each set bit.
template <class Visit>
void forEachBit(uint32_t bits, const Visit& visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<uint32_t>(std::countr_zero(bits)));
}

/// Values that are made once for each key. A program may vary keys without end, so a full cache starts afresh, and a
/// value is valid only until the next `get`. Keys are compared as bytes, so they must have no padding.
template <class Key, class Value>
class Cache {
    static_assert(std::has_unique_object_representations_v<Key>);

public:
    template <class Make>
    Value& get(const Key& key, const Make& make) {
        if (latest_ && Bytes{}(latest_->first, key)) return latest_->second;
        auto found = values_.find(key);
        if (found == values_.end()) {
            latest_ = nullptr;
            if (values_.size() == kMostValues) values_.clear();
            found = values_.emplace(key, make()).first;
        }
        latest_ = &*found;
        return found->second;
    }

private:
    static constexpr size_t kMostValues = 2048;

    struct Bytes {
        size_t operator()(const Key& key) const {
            return std::hash<std::string_view>()({reinterpret_cast<const char*>(&key), sizeof(Key)});
        }
        bool operator()(const Key& a, const Key& b) const { return std::memcmp(&a, &b, sizeof(Key)) == 0; }
    };

    std::unordered_map<Key, Value, Bytes, Bytes> values_;
    std::pair<const Key, Value>* latest_ = nullptr;
};

} // namespace weft::d3d9
