// Compiles each entry point of the HLSL files in --folder to a file of its name in bytecode/ there.
//
// An entry point is a function whose name ends in Vs or Ps, for shader model 5, or in Vs2, Ps2, Vs3 or Ps3. After a
// line "// variants N" each is compiled N times, with VARIANT defined from 0 up, and its file has one after the other.

#include "kit/com.h"
#include "kit/options.h"

#include <d3dcompiler.h>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

namespace fs = std::filesystem;

struct Profile {
    std::string_view suffix;
    const char* name;
    const char* extension;
};

constexpr std::array<Profile, 6> kProfiles{{{"Vs", "vs_5_0", ".dxbc"},
                                            {"Ps", "ps_5_0", ".dxbc"},
                                            {"Vs2", "vs_2_0", ".dxso"},
                                            {"Ps2", "ps_2_0", ".dxso"},
                                            {"Vs3", "vs_3_0", ".dxso"},
                                            {"Ps3", "ps_3_0", ".dxso"}}};

void compile(const fs::path& source, const std::string& entry, const Profile& profile, int variants) {
    std::ofstream file(source.parent_path() / "bytecode" / (entry + profile.extension), std::ios::binary);
    file.exceptions(std::ios::failbit | std::ios::badbit);
    for (int variant = 0; variant < variants; ++variant) {
        const std::string number = std::to_string(variant);
        const std::array<D3D_SHADER_MACRO, 2> macros{{{"VARIANT", number.c_str()}}};
        kit::Com<ID3DBlob> code;
        kit::Com<ID3DBlob> messages;
        const HRESULT result = D3DCompileFromFile(source.c_str(), macros.data(), D3D_COMPILE_STANDARD_FILE_INCLUDE,
                                                  entry.c_str(), profile.name, D3DCOMPILE_OPTIMIZATION_LEVEL3, 0,
                                                  code.GetAddressOf(), messages.GetAddressOf());
        if (messages)
            std::cerr.write(static_cast<const char*>(messages->GetBufferPointer()), messages->GetBufferSize());
        kit::check(result, entry.c_str());
        file.write(static_cast<const char*>(code->GetBufferPointer()), code->GetBufferSize());
    }
}

/// A definition starts its line with the return type, a space and the name.
void compileEntryPoints(const fs::path& source) {
    constexpr std::string_view kVariants = "// variants ";
    int variants = 1;
    std::ifstream file(source);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(kVariants)) variants = std::stoi(line.substr(kVariants.size()));
        const size_t name = line.find(' ') + 1;
        const std::string entry = line.substr(name, line.find('(') - name);
        if (entry.contains(' ')) continue;
        for (const Profile& profile : kProfiles)
            if (entry.ends_with(profile.suffix)) compile(source, entry, profile, variants);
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
