#pragma once

#include "platform/windows/refusal.h"
#include "shader/dxbc.h"

#include <cstring>

namespace weft::d3d11 {

inline gsl::span<const std::byte> toBytecode(const void* data, SIZE_T size) {
    return {&required(static_cast<const std::byte*>(data)), size};
}

/// Runs a parser, and turns its complaint into a refusal.
template <class Parse>
auto parsed(const Parse& parse) {
    try {
        return parse();
    } catch (const shader::InvalidShader& fault) {
        refuse((std::string("the bytecode is not valid: ") + fault.what()).c_str());
    }
}

inline std::string semanticOf(const shader::SignatureElement& element) {
    return element.semantic + std::to_string(element.semanticIndex);
}

inline bool hasSemantic(const shader::SignatureElement& element, const char* name, UINT index) {
    return element.semanticIndex == index && _stricmp(element.semantic.c_str(), name) == 0;
}

} // namespace weft::d3d11
