// The benchmark's Direct3D 11 program.

#include "scene.h"

namespace bench {
namespace {

class Player11 final : public Player {
public:
    explicit Player11(const Request& request)
        : stage_(request), scene_(makeScene(stage_)), slots_{{{stage_.gpu, stage_.size}, {stage_.gpu, stage_.size}}} {}

    void submit(float seconds, int slot) override {
        scene_->draw(seconds);
        slots_.at(slot).request(stage_.colour);
    }
    void wait(int slot) override {
        slots_.at(slot).wait();
        check(stage_.gpu.device().GetDeviceRemovedReason(), "drawing");
    }
    Image image(int slot) override { return slots_.at(slot).image(); }

private:
    Stage stage_;
    std::unique_ptr<Scene> scene_;
    std::array<Readback, 2> slots_;
};

std::unique_ptr<Player> makePlayer(const Request& request) { return std::make_unique<Player11>(request); }

} // namespace
} // namespace bench

int main(int argumentCount, char** arguments) {
    return bench::runBenchmark(argumentCount, arguments, bench::makePlayer);
}
