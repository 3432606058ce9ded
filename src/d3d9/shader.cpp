#include "d3d9/shader.h"

#include "inspect/shader_dump.h"

namespace weft::d3d9 {
namespace {

/// The program gives no length: this only ends the search for the end token.
constexpr size_t kMaxTokens = size_t{1} << 22;

legacy::Shader parse(const DWORD* tokens) {
    try {
        return legacy::parse({reinterpret_cast<const uint32_t*>(&given(tokens)), kMaxTokens});
    } catch (const shader::InvalidShader& fault) {
        refuse((std::string("the shader is not valid: ") + fault.what()).c_str(), D3DERR_INVALIDCALL);
    }
}

} // namespace

Variant::Variant(shader::Program program) : shader(makeRef<raster::Shader>(std::move(program))) {
    const bool isPixel = shader->program().stage == shader::Stage::Pixel;
    for (const uint8_t slot : shader->usage().constantBuffers)
        constants |= uint64_t{isPixel ? kDirtyPixelFloats : kDirtyVertexFloats} << slot;
}

ShaderSource::ShaderSource(Backend& backend, shader::Stage stage, const DWORD* tokens)
    : OnBackend(backend), parsed_(parse(tokens)), tokens_(tokens, tokens + parsed_.tokenCount) {
    ensure(parsed_.stage == stage, "the shader is for the other stage");
    inspect::dumpShader(gsl::as_bytes(gsl::span(tokens_)));
}

HRESULT ShaderSource::getFunction(void* tokens, UINT* size) const {
    const auto body = [&] {
        const auto bytes = static_cast<UINT>(tokens_.size() * sizeof(DWORD));
        const UINT room = std::exchange(given(size), bytes);
        if (!tokens) return;
        ensure(room >= bytes, "there is too little room");
        std::memcpy(tokens, tokens_.data(), bytes);
    };
    return guard(body, "GetFunction");
}

} // namespace weft::d3d9
