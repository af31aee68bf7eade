#ifndef TRAINMARK_COMMON_TESTING_ORACLE_H_
#define TRAINMARK_COMMON_TESTING_ORACLE_H_

#include <string>
#include <vector>

#include "common/base/files.h"
#include "common/checkpoint/tensor_file.h"

namespace trainmark {

// Runs the test's `oracle` script with the path of a file to write and then `arguments`, and
// returns the safetensors that it wrote.
TensorFile RunOracle(const std::vector<std::string>& arguments = {});

// The folder that TRAINMARK_SAMPLE_DATA names. Empty if it is not set, and the test should skip.
Path SampleData();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_ORACLE_H_
