#pragma once

#include "d3d9/backend.h"
#include "raster/shader.h"

namespace weft::d3d9 {

/// A program that is specialised on some state.
struct Variant {
    explicit Variant(shader::Program program);

    Ref<raster::Shader> shader;
    uint64_t constants = 0; ///< The Dirty bits of the buffers that it reads.
};

struct VertexVariantKey {
    std::array<std::byte, sizeof(void*)> shape{}; ///< The address of a VertexShape, without its alignment.
    legacy::VertexKey key;
};

/// The tokens of a shader, and what they say.
class ShaderSource : public OnBackend<> {
public:
    ShaderSource(Backend& backend, shader::Stage stage, const DWORD* tokens);

    [[nodiscard]] const legacy::Shader& parsed() const { return parsed_; }
    HRESULT getFunction(void* tokens, UINT* size) const;

private:
    legacy::Shader parsed_;
    std::vector<DWORD> tokens_;
};

class VertexShader final : public Child<ShaderSource, IDirect3DVertexShader9> {
public:
    VertexShader(Backend& backend, const DWORD* tokens) : Child(backend, shader::Stage::Vertex, tokens) {}
    HRESULT STDMETHODCALLTYPE GetFunction(void* tokens, UINT* size) override { return getFunction(tokens, size); }

    Cache<VertexVariantKey, Variant> variants;
    bool refused = false; ///< A draw has failed because the shader needs software vertex processing.
};

class PixelShader final : public Child<ShaderSource, IDirect3DPixelShader9> {
public:
    PixelShader(Backend& backend, const DWORD* tokens) : Child(backend, shader::Stage::Pixel, tokens) {}
    HRESULT STDMETHODCALLTYPE GetFunction(void* tokens, UINT* size) override { return getFunction(tokens, size); }

    const legacy::ExtraVaryings extras = legacy::extraVaryingsOf(parsed());
    Cache<legacy::PixelKey, Variant> variants;
};

} // namespace weft::d3d9
