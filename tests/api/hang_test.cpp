#include "api/d3d9_gpu.h"
#include "api/host.h"
#include "api/window.h"
#include "support/legacy_assembler.h"

namespace weft::test {

TEST_CASE("A shader that never ends removes its device as hung, and no other", "[hang]") {
    const Environment environment(Variables{{"WEFT_HANG_TIMEOUT", "1"}});
    const Window window;
    const Gpu gpu;
    const Gpu other;
    const auto chain = makeChain(gpu.device.Get(), window.handle);
    HANDLE removal = CreateEventW(nullptr, TRUE, FALSE, nullptr);
    DWORD cookie = 0;
    succeed(gpu.device->RegisterDeviceRemovedEvent(removal, &cookie));
    const auto endless = gpu.pixelShader(R"(ps_4_0
        dcl_constantbuffer cb0[1], immediateIndexed  dcl_output o0.xyzw  dcl_temps 1
        mov r0, cb0[0]  loop  breakc_nz r0.y  add r0.x, r0.x, l(1.0)  endloop  mov o0, r0  ret)");
    gpu.bind(gpu.context.Get(), gpu.constants(kRed).Get());
    gpu.context->PSSetShader(endless.Get(), nullptr, 0);
    gpu.context->Draw(3, 0);
    gpu.context->Flush();

    CHECK(WaitForSingleObject(removal, INFINITE) == WAIT_OBJECT_0);
    CloseHandle(removal);
    CHECK(gpu.device->GetDeviceRemovedReason() == DXGI_ERROR_DEVICE_HUNG);
    CHECK(chain->Present(0, 0) == DXGI_ERROR_DEVICE_REMOVED);
    other.draw(other.context.Get(), kGreen);
    CHECK(other.shown() == packed(kGreen));
}

TEST_CASE("A Direct3D 9 shader that takes hours fails its device, and nothing waits for it", "[d3d9][hang]") {
    using namespace tokens;
    const Environment environment(Variables{{"WEFT_HANG_TIMEOUT", "1"}});
    const d3d9::Gpu gpu;
    const Reg most{Register::Integer};
    Assembler code = Assembler::pixel(3);
    code.define(most, 255, 0, 0, 0).add(Op::Mov, r(0), {c(0)});
    for (int depth = 0; depth < 4; ++depth) code.flow(Op::Rep, {most});
    code.add(Op::Mad, r(0), {r(0), r(0), c(1)});
    for (int depth = 0; depth < 4; ++depth) code.flow(Op::Endrep);
    ComPtr<IDirect3DPixelShader9> shader;
    succeed(gpu->CreatePixelShader(reinterpret_cast<const DWORD*>(code.add(Op::Mov, kColor, {r(0)}).end().data()),
                                   &shader));
    ComPtr<IDirect3DQuery9> event;
    succeed(gpu->CreateQuery(D3DQUERYTYPE_EVENT, &event));
    gpu->SetPixelShader(shader.Get());
    gpu.draw(d3d9::quad(d3d9::kWhite));
    event->Issue(D3DISSUE_END);
    while (event->GetData(nullptr, 0, D3DGETDATA_FLUSH) == S_FALSE) Sleep(10);

    CHECK(event->GetData(nullptr, 0, 0) == D3DERR_DEVICELOST);
    CHECK(gpu->TestCooperativeLevel() == D3DERR_DRIVERINTERNALERROR);
    CHECK(gpu->Present(nullptr, nullptr, nullptr, nullptr) == D3DERR_DRIVERINTERNALERROR);
}

} // namespace weft::test
