#pragma once

#include "shader/dxbc_reader.h"
#include "shader/file_table.h"

namespace weft::shader {

/// Records declarations in a program whose stage is set, and holds them to their limits.
class DeclarationReader {
public:
    explicit DeclarationReader(Program& program);

    /// `reader` holds the words that follow `opcodeToken`.
    void read(uint32_t opcodeToken, WordReader& reader);
    /// Checks what only all the declarations together can show.
    void finish();

private:
    Operand readRegister(WordReader& reader);
    uint32_t readSlot(WordReader& reader, File file, uint32_t limit);
    IoRegister* ioRegister(const Operand& operand);
    void declareIo(WordReader& reader, FileAccess access, uint32_t interpolation, bool hasSystemValue);
    void declareResource(WordReader& reader, uint32_t opcodeToken, File file, Dimension dimension);
    void declareConstantBuffer(WordReader& reader);
    void declareImmediateConstants(WordReader& reader);
    void declareIndexRange(WordReader& reader);
    void declareIndexableTemp(WordReader& reader);
    void declareInputPrimitive(uint32_t value);
    void declareTopology(uint32_t value);
    void declarePhaseInstances(WordReader& reader, Opcode phase);
    void declareMaxTessFactor(WordReader& reader);
    void declareThreadGroup(WordReader& reader);
    void declareSharedMemory(WordReader& reader, bool structured);
    void declareFunctionTable(WordReader& reader);
    void declareInterface(WordReader& reader);

    Program& program_;
    uint32_t stream_ = 0;
};

} // namespace weft::shader
