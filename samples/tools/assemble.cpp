// Assembles the shader listing --source to the DXBC file --output.

#include "kit/options.h"
#include "support/assembler.h"

#include <fstream>
#include <sstream>

int main(int argumentCount, char** arguments) {
    return kit::runProgram(argumentCount, arguments, [](kit::Options& options) {
        const std::string source = options.text("source");
        const std::string output = options.text("output");
        options.finish();

        std::ostringstream listing;
        if (!(listing << std::ifstream(source).rdbuf())) throw std::runtime_error("cannot read " + source);
        const std::vector<std::byte> code = weft::test::assemble(listing.str());
        std::ofstream file(output, std::ios::binary);
        if (!file.write(reinterpret_cast<const char*>(code.data()), std::ssize(code)).flush())
            throw std::runtime_error("cannot write " + output);
        return EXIT_SUCCESS;
    });
}
