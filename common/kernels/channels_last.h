// The memory format of all activations that our kernels for convolutional networks read and write.

#ifndef TRAINMARK_COMMON_KERNELS_CHANNELS_LAST_H_
#define TRAINMARK_COMMON_KERNELS_CHANNELS_LAST_H_

#include "c10/core/MemoryFormat.h"

namespace trainmark {

inline constexpr auto kChannelsLast = c10::MemoryFormat::ChannelsLast;

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_KERNELS_CHANNELS_LAST_H_
