// Provides expected values and sample data to tests. An oracle is a Python script, named in the
// test's BUILD rule, that computes expected values and writes them as a safetensors file.

#ifndef TRAINMARK_COMMON_TESTING_ORACLE_H_
#define TRAINMARK_COMMON_TESTING_ORACLE_H_

#include <string>
#include <vector>

#include "common/base/files.h"
#include "common/checkpoint/tensor_file.h"

namespace trainmark {

// Runs the test's oracle and returns the tensors that it wrote. The script receives the path of its
// output file, followed by `arguments`.
TensorFile RunOracle(const std::vector<std::string>& arguments = {});

// Returns the folder that TRAINMARK_SAMPLE_DATA names. If the variable is not set, returns an empty
// path, and the test should skip.
Path SampleData();

}  // namespace trainmark

#endif  // TRAINMARK_COMMON_TESTING_ORACLE_H_
