#pragma once

#include "support/guarded_memory.h"
#include "support/rig.h"

#include <random>

namespace weft::test {

/// Runs any shader through the whole pipeline, in the worst surroundings that an API allows. Resources have random
/// shapes and formats, at times not those that the shader declares, and are full of NaNs, infinities and huge
/// integers, as are the vertices and the indices. Each lies between guard pages, like the frames of the kernels.
class HostileScene {
public:
    explicit HostileScene(const Settings& settings);
    ~HostileScene();

    /// A read or write outside a resource crashes. Throws std::runtime_error for a write just outside one, or if the
    /// queue fails.
    void run(const Ref<raster::Shader>& shader, uint32_t seed);

private:
    uint32_t below(size_t end) { return random_() % end; }
    template <class T>
    T oneOf(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }
    uint32_t hostileWord();
    raster::Resource& resource(const raster::ResourceDesc& desc);
    Ref<raster::View> view(shader::ResourceDeclaration declared, bool written);
    void bindResources(const raster::Shader& shader);
    void bindVertices();
    void bindOtherStages(const shader::Program& program);
    void draw(uint32_t leastVertices);

    std::pmr::memory_resource* usualMemory_;
    GuardedMemory memory_{raster::Block::kSlack};
    std::mt19937 random_;
    std::vector<Ref<raster::Resource>> resources_;
    std::vector<std::pair<std::byte*, uint32_t>> data_; ///< Of the resources, with its size.
    Rig rig_;
};

} // namespace weft::test
