#pragma once

#include "raster/resource.h"
#include "raster/shader.h"
#include "raster/state_objects.h"

namespace weft::raster {

/// The part of a sampler that generated code is specialised on.
struct SamplerKey {
    bool minLinear = false;
    bool magLinear = false;
    bool mipLinear = false;
    bool anisotropic = false;
    std::array<Address, 3> address{};
    Compare compare = Compare::Never;

    SamplerKey() = default;
    explicit SamplerKey(const SamplerDesc& desc)
        : minLinear(desc.minLinear), magLinear(desc.magLinear), mipLinear(desc.mipLinear),
          anisotropic(desc.maxAnisotropy > 1), address(desc.address), compare(desc.compare) {}
    bool operator==(const SamplerKey&) const = default;
};

/// One thing that is bound to a shader. A stage has its constant buffers, then its textures, its samplers and its
/// unordered-access views, each in the order of its shader's Usage.
struct Slot {
    /// Constants, padded with zeros as far as the shader's immediate indices reach; a view's first byte; a SamplerDesc.
    const void* data;
    union {
        uint32_t constantCount;
        const TextureDescriptor* descriptor;
    };
};

/// A shader, with all that its code depends on in what is bound to it.
struct BoundShader {
    std::shared_ptr<const ShaderCode> code;
    std::vector<TextureKey> textures;
    std::vector<SamplerKey> samplers;
    std::vector<TextureKey> uavs;
};

} // namespace weft::raster
