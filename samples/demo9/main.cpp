// A sculpture among columns on a polished floor: an ordinary Direct3D 9 program with no shaders.
//
//   weft_demo9 [--size WxH] [--time SECONDS] [--step SECONDS] [--png FILE | --frames N]
//
// With --png it draws one frame to the file. Otherwise it runs in a window until that is closed, or for N frames.

#include "kit/gpu9.h"
#include "kit/sample.h"

#include <bit>

namespace {

using namespace kit;
using namespace kit::d3d9;

constexpr vec4 kDusk{0.05F, 0.07F, 0.14F, 1};
constexpr int kLamps = 3;

Shape colonnade() {
    constexpr int kColumns = 8;
    const Shape one = column(5, {64, 8});
    Shape shape;
    for (int i = 0; i < kColumns; ++i) {
        const float angle = kTurn * (static_cast<float>(i) + 0.5F) / kColumns;
        shape.add(one, placement(onCircle(angle, 5), 1, -angle));
    }
    return shape;
}

class Hall {
public:
    explicit Hall(const Gpu& gpu)
        : gpu_(gpu), device_(gpu.device()), tiles_(gpu, tiles), marble_(gpu, marble), metal_(gpu, wovenMetal),
          floor_(gpu, plane(90, 6, {90, 90})), columns_(gpu, colonnade()), knot_(gpu, knot({256, 24})) {}

    void draw(float seconds) const {
        device_.Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, toColour(kDusk), 1, 0);
        check(device_.BeginScene(), "BeginScene");
        setCamera(device_, {onCircle(0.1F * seconds, 13, 3), {0, 1.2F, 0}, 0.8F}, gpu_.size());
        setTrilinear(device_, 0);
        device_.SetTextureStageState(0, D3DTSS_ALPHAOP, D3DTOP_MODULATE);
        setStates(device_, {{D3DRS_AMBIENT, D3DCOLOR_XRGB(40, 44, 64)},
                            {D3DRS_SPECULARENABLE, TRUE},
                            {D3DRS_NORMALIZENORMALS, TRUE},
                            {D3DRS_SRCBLEND, D3DBLEND_SRCALPHA},
                            {D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA},
                            {D3DRS_FOGENABLE, TRUE},
                            {D3DRS_FOGCOLOR, toColour(kDusk)},
                            {D3DRS_FOGTABLEMODE, D3DFOG_EXP2},
                            {D3DRS_FOGDENSITY, std::bit_cast<DWORD>(0.045F)}});

        // The mirror image goes first, and shows through the floor.
        setStates(device_, {{D3DRS_CULLMODE, D3DCULL_CW}, {D3DRS_ALPHABLENDENABLE, FALSE}});
        drawStanding(glm::scale(mat4(1), {1, -1, 1}), seconds);
        setStates(device_, {{D3DRS_CULLMODE, D3DCULL_CCW}});
        drawStanding(mat4(1), seconds);
        setStates(device_, {{D3DRS_ALPHABLENDENABLE, TRUE}});
        drawMesh(floor_, tiles_, mat4(1), {1, 1, 1, 0.65F});
        check(device_.EndScene(), "EndScene");
    }

private:
    void drawStanding(const mat4& mirror, float seconds) const {
        setSun(device_, 0, mirror * vec4(0.7F, 0.4F, 0.6F, 0), {0.75F, 0.6F, 0.45F});
        for (int lamp = 0; lamp < kLamps; ++lamp) {
            const float share = static_cast<float>(lamp) / kLamps;
            const vec3 position = onCircle(0.6F * seconds + share * kTurn, 3.2F, 1.5F);
            setLamp(device_, 1 + lamp, mirror * vec4(position, 1), 1.6F * rainbow(share));
        }
        drawMesh(columns_, marble_, mirror, vec4(1));
        const mat4 upright = placement({}, 1, kPi / 2, {0, 0, 1});
        drawMesh(knot_, metal_, mirror * placement({0, 2.4F, 0}, 2, 0.5F * seconds + 0.3F) * upright,
                 {1, 0.8F, 0.4F, 1});
    }

    void drawMesh(const Mesh& mesh, const PlainMaterial& material, const mat4& world, vec4 colour) const {
        setTransform(device_, D3DTS_WORLD, world);
        setMaterial(device_, colour);
        material.bind(device_);
        mesh.bind(device_);
        mesh.draw(device_);
    }

    const Gpu& gpu_;
    Device& device_;
    PlainMaterial tiles_, marble_, metal_;
    Mesh floor_, columns_, knot_;
};

int run(Options& options) {
    const SampleOptions sample(options);
    Window window("Weft", sample.size);
    // A file is drawn at twice the size and halved, for smooth edges.
    Gpu gpu(window.handle(), sample.png.empty() ? sample.size : 2 * sample.size);
    const Hall hall(gpu);
    if (!sample.png.empty()) {
        hall.draw(sample.firstSecond);
        const Readback readback(gpu);
        readback.request();
        writePng(readback.image().halved(), sample.png);
        return EXIT_SUCCESS;
    }
    animate(window, sample, [&](float seconds) {
        const HRESULT state = gpu.device().TestCooperativeLevel();
        if (state == D3DERR_DEVICELOST) return Sleep(50);
        if (state == D3DERR_DEVICENOTRESET || window.size() != gpu.size()) gpu.resize(window.size());
        hall.draw(seconds);
        const HRESULT result = gpu.device().Present(nullptr, nullptr, nullptr, nullptr);
        if (result != D3DERR_DEVICELOST) check(result, "Present");
    });
    return EXIT_SUCCESS;
}

} // namespace

int main(int argumentCount, char** arguments) { return kit::runProgram(argumentCount, arguments, run); }
