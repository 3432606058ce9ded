#include "inspect/shader_dump.h"

#include "inspect/files.h"
#include "platform/log.h"
#include "platform/settings.h"

#include <d3dcompiler.h>
#include <wrl/client.h>

#include <bit>

namespace weft::inspect {
namespace {

pD3DDisassemble findDisassembler() {
    // Loaded only now, so that Weft does not need it.
    HMODULE compiler = LoadLibraryW(L"d3dcompiler_47.dll");
    return compiler ? std::bit_cast<pD3DDisassemble>(GetProcAddress(compiler, "D3DDisassemble")) : nullptr;
}

} // namespace

void dumpShader(gsl::span<const std::byte> bytecode) {
    const std::string& folder = processSettings().dumpFolder;
    if (folder.empty()) return;
    const std::string_view bytes(reinterpret_cast<const char*>(bytecode.data()), bytecode.size());
    const std::string stem = "shader-" + padded(std::hash<std::string_view>()(bytes), 20);
    writeFile(folder, stem + (bytes.starts_with("DXBC") ? ".dxbc" : ".dxso"), bytes);

    static const auto kDisassemble = findDisassembler();
    Microsoft::WRL::ComPtr<ID3DBlob> listing;
    if (!kDisassemble || FAILED(kDisassemble(bytes.data(), bytes.size(), 0, nullptr, listing.GetAddressOf())) ||
        !listing)
        return logOnce("a shader is dumped without its listing: this system's d3dcompiler_47.dll gives none");
    const std::string_view text(static_cast<const char*>(listing->GetBufferPointer()), listing->GetBufferSize());
    writeFile(folder, stem + ".txt", text.substr(0, text.find('\0')));
}

} // namespace weft::inspect
