// The draws of the `draws` scene, recorded anew every frame on two deferred contexts by two threads.
//
// `record1` and `record2` time the recording alone, of a million such draws on one thread and on two. They run only a
// few, so that drawing the frame takes a hundredth of the time.

#include "debris.h"

#include <condition_variable>
#include <future>
#include <thread>
#include <utility>

namespace bench {
namespace {

using CommandList = Com<ID3D11CommandList>;

/// A thread that lives as long as the scene, as a game's job threads do. It takes one job at a time.
class RecordingThread {
public:
    using Job = std::packaged_task<CommandList()>;

    std::future<CommandList> start(Job job) {
        const std::lock_guard lock(mutex_);
        job_ = std::move(job);
        jobArrived_.notify_one();
        return job_.get_future();
    }

private:
    void work(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (jobArrived_.wait(lock, stop, [this] { return job_.valid(); })) std::exchange(job_, {})();
    }

    std::mutex mutex_;
    std::condition_variable_any jobArrived_;
    Job job_;
    std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

class DeferredScene : public Scene {
public:
    explicit DeferredScene(const Stage& stage) : immediate_(stage.gpu.context()), debris_(stage) {
        for (Com<Context>& context : deferred_)
            check(stage.gpu.device().CreateDeferredContext(0, context.GetAddressOf()), "CreateDeferredContext");
    }

    void draw(float seconds) override {
        debris_.beginFrame(seconds);
        std::future<CommandList> secondHalf = thread_.start(RecordingThread::Job([this] { return record(1, 1, 2); }));
        immediate_.ExecuteCommandList(record(0, 0, 2).Get(), FALSE);
        immediate_.ExecuteCommandList(secondHalf.get().Get(), FALSE);
    }

protected:
    [[nodiscard]] CommandList record(size_t thread, size_t part, size_t parts) const {
        Context& context = *deferred_.at(thread).Get();
        debris_.draw(context, part, parts);
        CommandList list;
        check(context.FinishCommandList(FALSE, list.GetAddressOf()), "FinishCommandList");
        return list;
    }

    Context& immediate_;
    Debris debris_;
    std::array<Com<Context>, 2> deferred_;
    RecordingThread thread_;
};

template <size_t kThreads>
class RecordingScene final : public DeferredScene {
public:
    using DeferredScene::DeferredScene;

    void draw(float seconds) override {
        debris_.beginFrame(seconds);
        std::future<CommandList> other;
        if (kThreads == 2) other = thread_.start(RecordingThread::Job([this] { return recordShare(1); }));
        const CommandList list = recordShare(0);
        if (other.valid()) other.get();
        immediate_.ExecuteCommandList(list.Get(), FALSE);
    }

private:
    [[nodiscard]] CommandList recordShare(size_t thread) const {
        for (size_t i = 0; i < 200 / kThreads; ++i) (void)record(thread, i % 2, 2);
        return record(thread, 0, 500);
    }
};

const Registration<DeferredScene> kRegistration("deferred");
const Registration<RecordingScene<1>> kOnOneThread("record1");
const Registration<RecordingScene<2>> kOnTwoThreads("record2");

} // namespace
} // namespace bench
