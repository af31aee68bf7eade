// The names of the files and subfolders in a run folder, shared by its writers and readers.

#ifndef TRAINMARK_COMMON_FORMATS_RUN_FILES_H_
#define TRAINMARK_COMMON_FORMATS_RUN_FILES_H_

#include <string_view>

namespace trainmark {

inline constexpr int kRunFolderFormatVersion = 1;

inline constexpr std::string_view kConfigFile = "config.textproto";
inline constexpr std::string_view kMllogFile = "mllog.txt";
inline constexpr std::string_view kSummaryFile = "summary.json";
inline constexpr std::string_view kEnvironmentFile = "environment.json";
inline constexpr std::string_view kMetricsFile = "metrics.jsonl";
inline constexpr std::string_view kTimelineFile = "timeline.txt";
inline constexpr std::string_view kTensorBoardFolder = "tensorboard";
inline constexpr std::string_view kLogsFolder = "logs";
inline constexpr std::string_view kCardsFolder = "cards";
// Within the --out of `probe`. It exists only while a burn-in times a checkpoint.
inline constexpr std::string_view kTimedCheckpointFolder = "timed-checkpoint";
inline constexpr std::string_view kProfileFolder = "profile";
inline constexpr std::string_view kResultsFolder = "results";

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_FORMATS_RUN_FILES_H_
