// `trainmark cache`, which lists and prunes the cache of prepared data.

#ifndef TRAINMARK_TOOLS_TRAINMARK_CACHE_COMMAND_H_
#define TRAINMARK_TOOLS_TRAINMARK_CACHE_COMMAND_H_

#include "tools/trainmark/subcommand.h"

namespace trainmark::cli {

Subcommand CacheCommand();

}  // namespace trainmark::cli

#endif  // TRAINMARK_TOOLS_TRAINMARK_CACHE_COMMAND_H_
