// The benchmark's Direct3D 9 program.

#include "stage.h"

namespace bench::d3d9 {
namespace {

class Player9 final : public Player {
public:
    explicit Player9(const Request& request)
        : stage_(request), scene_(makeScene(stage_)), slots_{Readback(stage_.gpu), Readback(stage_.gpu)} {}

    void submit(float seconds, int slot) override {
        check(stage_.gpu.device().BeginScene(), "BeginScene");
        scene_->draw(seconds);
        check(stage_.gpu.device().EndScene(), "EndScene");
        slots_.at(slot).request();
    }
    void wait(int slot) override { slots_.at(slot).wait(); }
    Image image(int slot) override { return slots_.at(slot).image(); }

private:
    Stage stage_;
    std::unique_ptr<Scene> scene_;
    std::array<Readback, 2> slots_;
};

std::unique_ptr<Player> makePlayer(const Request& request) { return std::make_unique<Player9>(request); }

} // namespace
} // namespace bench::d3d9

int main(int argumentCount, char** arguments) {
    return bench::runBenchmark(argumentCount, arguments, bench::d3d9::makePlayer);
}
