#pragma once

#include "raster/schedule.h"

namespace weft::raster {

// The copies that change the size, the format or the sample count. Their arguments are as for command::Recorder.

void generateMips(Schedule& schedule, const View& view);
void blit(Schedule& schedule, const View& target, const View& source);
void resolve(Schedule& schedule, Resource& target, uint32_t targetSubresource, Resource& source,
             uint32_t sourceSubresource, Format format);

} // namespace weft::raster
