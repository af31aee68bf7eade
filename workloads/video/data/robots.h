// The robots of the published navigation data sets. A trajectory's robot is known by the name of
// the folder above it.

#ifndef TRAINMARK_WORKLOADS_VIDEO_DATA_ROBOTS_H_
#define TRAINMARK_WORKLOADS_VIDEO_DATA_ROBOTS_H_

#include <array>
#include <string_view>

namespace trainmark::video {

struct Robot {
  std::string_view folder;
  double spacing;  // The metres in a unit of distance, as published.
};

// The first entry stands for every other camera. Weights depend on this order.
inline constexpr std::array<Robot, 6> kRobots = {{{"", 0.25},
                                                  {"go_stanford", 0.12},
                                                  {"recon", 0.25},
                                                  {"sacson", 0.255},
                                                  {"scand", 0.38},
                                                  {"tartan_drive", 0.72}}};

}  // namespace trainmark::video

#endif  // TRAINMARK_WORKLOADS_VIDEO_DATA_ROBOTS_H_
