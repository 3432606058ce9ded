/* Presents one frame with one triangle, and asks Weft what that took. */

#define COBJMACROS
#include <d3d11.h>
#include <d3dcompiler.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/weft.h>

enum { kSide = 128 };

static const char kShaders[] =
    "void vs(float2 corner : POSITION, out float4 place : SV_Position, out float4 colour : COLOR)"
    "{ place = float4(corner, 0, 1); colour = float4(corner * 0.5 + 0.5, 0.6, 1); }"
    "float4 ps(float4 place : SV_Position, float4 colour : COLOR) : SV_Target { return colour; }";

static void check(HRESULT result, const char* what) {
    if (SUCCEEDED(result)) return;
    fprintf(stderr, "%s failed: 0x%08lx\n", what, (unsigned long)result);
    exit(EXIT_FAILURE);
}

static void releaseAll(void* const* objects) {
    for (; *objects; ++objects) IUnknown_Release((IUnknown*)*objects);
}

static ID3DBlob* compile(const char* entry, const char* profile) {
    ID3DBlob* code = NULL;
    check(D3DCompile(kShaders, sizeof kShaders - 1, NULL, NULL, NULL, entry, profile, 0, 0, &code, NULL), entry);
    return code;
}

static void bindPipeline(ID3D11Device* device, ID3D11DeviceContext* context) {
    static const float kCorners[] = {-0.8F, -0.7F, 0.1F, 0.9F, 0.8F, -0.4F};
    const D3D11_BUFFER_DESC bufferDesc = {.ByteWidth = sizeof kCorners, .BindFlags = D3D11_BIND_VERTEX_BUFFER};
    const D3D11_SUBRESOURCE_DATA contents = {.pSysMem = kCorners};
    const D3D11_INPUT_ELEMENT_DESC element = {.SemanticName = "POSITION", .Format = DXGI_FORMAT_R32G32_FLOAT};
    const UINT stride = 2 * sizeof(float);
    const UINT offset = 0;
    ID3DBlob* vs = compile("vs", "vs_4_0");
    ID3DBlob* ps = compile("ps", "ps_4_0");
    const void* vsCode = ID3D10Blob_GetBufferPointer(vs);
    const SIZE_T vsSize = ID3D10Blob_GetBufferSize(vs);
    ID3D11VertexShader* vertexShader = NULL;
    ID3D11PixelShader* pixelShader = NULL;
    ID3D11InputLayout* layout = NULL;
    ID3D11Buffer* buffer = NULL;

    check(ID3D11Device_CreateVertexShader(device, vsCode, vsSize, NULL, &vertexShader), "CreateVertexShader");
    check(ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(ps), ID3D10Blob_GetBufferSize(ps), NULL,
                                         &pixelShader),
          "CreatePixelShader");
    check(ID3D11Device_CreateInputLayout(device, &element, 1, vsCode, vsSize, &layout), "CreateInputLayout");
    check(ID3D11Device_CreateBuffer(device, &bufferDesc, &contents, &buffer), "CreateBuffer");
    ID3D11DeviceContext_IASetInputLayout(context, layout);
    ID3D11DeviceContext_IASetVertexBuffers(context, 0, 1, &buffer, &stride, &offset);
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D11DeviceContext_VSSetShader(context, vertexShader, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, pixelShader, NULL, 0);
    releaseAll((void*[]){vs, ps, vertexShader, pixelShader, layout, buffer, NULL});
}

int main(void) {
    static const float kBackground[] = {0.1F, 0.1F, 0.2F, 1};
    const D3D11_VIEWPORT viewport = {.Width = kSide, .Height = kSide, .MaxDepth = 1};
    const DXGI_SWAP_CHAIN_DESC chainDesc = {
        .BufferDesc = {.Width = kSide, .Height = kSide, .Format = DXGI_FORMAT_R8G8B8A8_UNORM},
        .SampleDesc = {.Count = 1},
        .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
        .BufferCount = 1,
        .OutputWindow = CreateWindowA("static", "triangle", WS_POPUP, 0, 0, kSide, kSide, NULL, NULL, NULL, NULL),
        .Windowed = TRUE};
    IDXGISwapChain* chain = NULL;
    ID3D11Device* device = NULL;
    ID3D11DeviceContext* context = NULL;
    ID3D11Resource* backBuffer = NULL;
    ID3D11RenderTargetView* target = NULL;
    WeftStatistics statistics;

    check(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0, D3D11_SDK_VERSION, &chainDesc,
                                        &chain, &device, NULL, &context),
          "D3D11CreateDeviceAndSwapChain");
    check(IDXGISwapChain_GetBuffer(chain, 0, &IID_ID3D11Resource, (void**)&backBuffer), "GetBuffer");
    check(ID3D11Device_CreateRenderTargetView(device, backBuffer, NULL, &target), "CreateRenderTargetView");
    bindPipeline(device, context);
    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &target, NULL);
    ID3D11DeviceContext_RSSetViewports(context, 1, &viewport);
    ID3D11DeviceContext_ClearRenderTargetView(context, target, kBackground);
    ID3D11DeviceContext_Draw(context, 3, 0);
    check(IDXGISwapChain_Present(chain, 0, 0), "Present");

    check(weftGetStatistics((IUnknown*)device, WEFT_LAST_FRAME, &statistics), "weftGetStatistics");
    printf("Weft %s shaded %lu pixels\n", weftVersionOf("d3d11.dll"), (unsigned long)statistics.pixelsShaded);
    releaseAll((void*[]){target, backBuffer, chain, context, device, NULL});
    return statistics.draws == 1 && statistics.primitives == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
