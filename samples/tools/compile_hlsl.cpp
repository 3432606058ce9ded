// Compiles each entry point of the HLSL files in --folder to bytecode/ENTRY.dxbc there.
// An entry point is a function whose name ends in Vs or Ps.

#include "kit/com.h"
#include "kit/options.h"

#include <d3dcompiler.h>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

namespace fs = std::filesystem;

void compile(const fs::path& source, const std::string& entry, const char* profile) {
    kit::Com<ID3DBlob> code;
    kit::Com<ID3DBlob> messages;
    const HRESULT result =
        D3DCompileFromFile(source.c_str(), nullptr, D3D_COMPILE_STANDARD_FILE_INCLUDE, entry.c_str(), profile,
                           D3DCOMPILE_OPTIMIZATION_LEVEL3, 0, code.GetAddressOf(), messages.GetAddressOf());
    if (messages) std::cerr.write(static_cast<const char*>(messages->GetBufferPointer()), messages->GetBufferSize());
    kit::check(result, entry.c_str());

    std::ofstream file(source.parent_path() / "bytecode" / (entry + ".dxbc"), std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.write(static_cast<const char*>(code->GetBufferPointer()), static_cast<std::streamsize>(code->GetBufferSize()));
}

/// A definition starts its line with the return type, a space and the name.
void compileEntryPoints(const fs::path& source) {
    std::ifstream file(source);
    for (std::string line; std::getline(file, line);) {
        const size_t name = line.find(' ') + 1;
        const std::string entry = line.substr(name, line.find('(') - name);
        if (entry.find(' ') != std::string::npos) continue;
        if (entry.ends_with("Vs")) compile(source, entry, "vs_5_0");
        if (entry.ends_with("Ps")) compile(source, entry, "ps_5_0");
    }
}

} // namespace

int main(int argumentCount, char** arguments) {
    return kit::runProgram(argumentCount, arguments, [](kit::Options& options) {
        const fs::path folder = fs::absolute(options.text("folder", "."));
        options.finish();
        for (const fs::directory_entry& file : fs::directory_iterator(folder))
            if (file.path().extension() == ".hlsl") compileEntryPoints(file.path());
        return EXIT_SUCCESS;
    });
}
