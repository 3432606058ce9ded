#include "d3d9/base.h"

namespace weft::d3d9 {

using MessageHandler = HRESULT(WINAPI*)(const char* file, int line, DWORD_PTR level, DWORD_PTR id, const char* text,
                                        void* context);

/// What D3DX's assembler and compiler pass each instruction through. It has no public header, and no known IID.
struct IShaderValidator : IUnknown {
    virtual HRESULT STDMETHODCALLTYPE Begin(MessageHandler handler, void* context, DWORD_PTR flags) = 0;
    virtual HRESULT STDMETHODCALLTYPE Instruction(const char* file, int line, const DWORD* tokens, UINT count) = 0;
    virtual HRESULT STDMETHODCALLTYPE End() = 0;
};

} // namespace weft::d3d9

__CRT_UUID_DECL(weft::d3d9::IShaderValidator, 0x6d0f5b1e, 0x93a4, 0x4c57, 0xb1, 0x2e, 0x57, 0x45, 0x46, 0x54, 0x00,
                0x0a)

namespace weft::d3d9 {
namespace {

/// Checks the order of the calls, the version, and the input registers, whose limit the compiler leaves to it.
class ShaderValidator final : public ComObject<RefCounted, IShaderValidator> {
public:
    ShaderValidator() : ComObject(nullptr) {}

    HRESULT STDMETHODCALLTYPE Begin(MessageHandler handler, void* context, DWORD_PTR /*flags*/) override {
        handler_ = handler;
        context_ = context;
        if (begun_) return fail(nullptr, 0, kOutOfOrder, "Begin was called before the last shader had ended");
        begun_ = true;
        failed_ = false;
        shader_.reset();
        return S_OK;
    }

    HRESULT STDMETHODCALLTYPE Instruction(const char* file, int line, const DWORD* tokens, UINT count) override {
        if (!begun_ || !tokens || count == 0) return E_FAIL;
        const gsl::span all(tokens, count);
        return guard([&] { return shader_ ? checkInputs(file, line, all) : readVersion(all); });
    }

    HRESULT STDMETHODCALLTYPE End() override {
        if (!begun_ || !shader_) return E_FAIL;
        begun_ = false;
        return failed_ ? E_FAIL : S_OK;
    }

private:
    /// Windows' numbers.
    enum Message {
        kOutOfOrder = 0xeb,
        kVersionLength = 0xef,
        kVersionKind = 0xf0,
        kDeclaredInput = 0x12c,
        kReadInput = 0x167
    };

    HRESULT fail(const char* file, int line, Message id, const char* text) {
        failed_ = true;
        if (handler_) handler_(file, line, 2, id, text, context_);
        return E_FAIL;
    }

    HRESULT readVersion(gsl::span<const DWORD> tokens) {
        if (tokens.size() != 1) fail(nullptr, -1, kVersionLength, "The version must be one token");
        try {
            shader_ = legacy::parseVersion(tokens[0]);
        } catch (const shader::InvalidShader&) {
            fail(nullptr, 0, kVersionKind, "The first token is not a known version");
        }
        return failed_ ? E_FAIL : S_OK;
    }

    HRESULT checkInputs(const char* file, int line, gsl::span<const DWORD> tokens) {
        using legacy::Op;
        const auto op = static_cast<Op>(tokens[0] & 0xffff);
        if (op == Op::Comment || op == Op::Def || op == Op::Defi || op == Op::Defb) return S_OK;
        for (size_t i = op == Op::Dcl ? 2 : 1; i < tokens.size(); ++i) {
            const legacy::Parameter operand = legacy::parseRegister(tokens[i]);
            if (operand.file == legacy::Register::Input &&
                operand.index >= legacy::registerCount(*shader_, operand.file))
                fail(file, line, op == Op::Dcl ? kDeclaredInput : kReadInput, "An input register is out of range");
        }
        return S_OK;
    }

    MessageHandler handler_ = nullptr;
    void* context_ = nullptr;
    bool begun_ = false;
    bool failed_ = false;
    std::optional<legacy::Shader> shader_;
};

} // namespace

extern "C" IUnknown* WINAPI Direct3DShaderValidatorCreate9() { return share(new (std::nothrow) ShaderValidator); }

} // namespace weft::d3d9
