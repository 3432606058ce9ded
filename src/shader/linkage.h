#pragma once

#include "shader/program.h"

#include <gsl/span>

#include <string_view>

namespace weft::shader {

/// An object that is bound to an interface slot: its class, and where its members are.
struct ClassInstance {
    std::string type;
    uint32_t constantBuffer = 0;
    uint32_t constantOffset = 0; ///< In registers.
    uint32_t texture = 0;
    uint32_t sampler = 0;

    auto operator<=>(const ClassInstance&) const = default; // NOLINT(modernize-use-nullptr): it sees a 0 here.
};

/// How many instances `link` needs. A program that needs any cannot be translated before it is linked.
uint32_t interfaceSlotCount(const Program& program);
/// The instance that the shader's source declares under that name; `element` indexes an array of them.
std::optional<ClassInstance> findInstance(const Program& program, std::string_view name, uint32_t element);
/// The program that has these instances in its slots, and no interfaces. Throws InvalidShader if their number is
/// wrong, or if a class does not implement its slot's interface.
Program link(const Program& program, gsl::span<const ClassInstance> instances);

} // namespace weft::shader
