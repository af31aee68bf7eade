#include "common/base/secrets.h"

#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace trainmark {
namespace {

using Secrets = std::vector<std::string_view>;

// Each name has a space before and after it.
constexpr std::string_view kSafeVariables =
    " "
    "CUBLAS_WORKSPACE_CONFIG CUDA_DEVICE_MAX_CONNECTIONS CUDA_DEVICE_ORDER CUDA_LAUNCH_BLOCKING "
    "CUDA_MODULE_LOADING CUDA_VERSION CUDA_VISIBLE_DEVICES CUDNN_VERSION GLOO_SOCKET_IFNAME "
    "KMP_AFFINITY KMP_BLOCKTIME MASTER_ADDR MASTER_PORT MKL_CBWR MKL_DYNAMIC "
    "MKL_ENABLE_INSTRUCTIONS MKL_NUM_THREADS NCCL_ALGO NCCL_BUFFSIZE NCCL_COLLNET_ENABLE "
    "NCCL_CROSS_NIC NCCL_CUMEM_ENABLE NCCL_DEBUG NCCL_DEBUG_SUBSYS NCCL_GRAPH_REGISTER "
    "NCCL_IB_ADAPTIVE_ROUTING NCCL_IB_DISABLE NCCL_IB_GID_INDEX NCCL_IB_HCA "
    "NCCL_IB_PCI_RELAXED_ORDERING NCCL_IB_QPS_PER_CONNECTION NCCL_IB_RETRY_CNT NCCL_IB_SL "
    "NCCL_IB_SPLIT_DATA_ON_QPS NCCL_IB_TC NCCL_IB_TIMEOUT NCCL_IGNORE_CPU_AFFINITY "
    "NCCL_MAX_CTAS NCCL_MAX_NCHANNELS NCCL_MIN_CTAS NCCL_MIN_NCHANNELS NCCL_MNNVL_ENABLE "
    "NCCL_NET NCCL_NET_GDR_LEVEL NCCL_NET_GDR_READ NCCL_NET_PLUGIN NCCL_NSOCKS_PERTHREAD "
    "NCCL_NTHREADS NCCL_NVLS_ENABLE NCCL_P2P_DISABLE NCCL_P2P_LEVEL NCCL_P2P_NET_CHUNKSIZE "
    "NCCL_PROTO NCCL_PXN_DISABLE NCCL_SHM_DISABLE NCCL_SOCKET_FAMILY NCCL_SOCKET_IFNAME "
    "NCCL_SOCKET_NTHREADS NCCL_TOPO_FILE NCCL_VERSION NVIDIA_TF32_OVERRIDE OMP_DYNAMIC "
    "OMP_NUM_THREADS OMP_PLACES OMP_PROC_BIND OMP_SCHEDULE OMP_WAIT_POLICY "
    "ONEDNN_DEFAULT_FPMATH_MODE ONEDNN_MAX_CPU_ISA PYTORCH_ALLOC_CONF PYTORCH_CUDA_ALLOC_CONF "
    "SLURM_JOB_ID SLURM_JOB_NODELIST SLURM_JOB_PARTITION SLURM_RESTART_COUNT SLURM_STEP_ID "
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE TORCH_BLAS_PREFER_CUBLASLT TORCH_CUDNN_V8_API_DISABLED "
    "TORCH_NCCL_ASYNC_ERROR_HANDLING TORCH_NCCL_AVOID_RECORD_STREAMS TORCH_NCCL_BLOCKING_WAIT "
    "TORCH_NCCL_HIGH_PRIORITY ";
constexpr std::string_view kSafeRemoteSettings =
    " endpoint env_auth host port provider region remote type url user ";

bool ListContains(std::string_view list, std::string_view name) {
  return !absl::StrContains(name, ' ') && absl::StrContains(list, absl::StrCat(" ", name, " "));
}

// A password may contain "/" or "@", so it is assumed to extend to the last "@" of the URL.
void FindUrlPasswords(std::string_view text, Secrets& secrets) {
  for (size_t scheme = 0; (scheme = text.find("://")) != std::string_view::npos;) {
    text.remove_prefix(scheme + 3);
    const size_t end = text.substr(0, text.find_first_of(" \n")).rfind('@');
    if (end == std::string_view::npos) continue;
    secrets.push_back(text.substr(0, end));
    text.remove_prefix(end);
  }
}

// A value ends at a comma or a colon outside quotes. An escaped (doubled) quote needs no special
// case, because it closes the quoted text and reopens it.
size_t LengthOfValue(std::string_view text) {
  const char quote = text.starts_with('"') || text.starts_with('\'') ? text[0] : '\0';
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    quoted ^= text[i] == quote;
    if (!quoted && (text[i] == ',' || text[i] == ':') && !text.substr(i).starts_with("://")) {
      return i;
    }
  }
  return text.size();
}

Secrets FindRemoteSecrets(std::string_view text) {
  Secrets secrets;
  const size_t settings = text.find_first_of(",:/", 1);
  if (settings != std::string_view::npos && text[settings] == ',') text.remove_prefix(settings);
  while (absl::ConsumePrefix(&text, ",")) {
    const std::string_view name = text.substr(0, text.find_first_of("=,:"));
    text.remove_prefix(name.size());
    if (!absl::ConsumePrefix(&text, "=")) continue;
    const std::string_view value = text.substr(0, LengthOfValue(text));
    text.remove_prefix(value.size());
    // Even a safe setting is hidden if its value contains "=": a URL's query may be a signature,
    // and a nested remote may have settings of its own.
    if (ListContains(kSafeRemoteSettings, name) && !absl::StrContains(value, '=')) {
      FindUrlPasswords(value, secrets);
    } else {
      secrets.push_back(value);
    }
  }
  FindUrlPasswords(text, secrets);
  return secrets;
}

// `secrets` must point into `text`, in order of position.
std::string Hide(std::string_view text, const Secrets& secrets) {
  std::string shown;
  for (const std::string_view secret : secrets) {
    const size_t start = secret.data() - text.data();
    absl::StrAppend(&shown, text.substr(0, start), kHidden);
    text.remove_prefix(start + secret.size());
  }
  return absl::StrCat(shown, text);
}

}  // namespace

std::string HideUrlPasswords(std::string_view text) {
  Secrets secrets;
  FindUrlPasswords(text, secrets);
  return Hide(text, secrets);
}

std::string HideRemoteSecrets(std::string_view destination) {
  return Hide(destination, FindRemoteSecrets(destination));
}

std::string HideRemoteSecretsIn(std::string_view message, std::string_view destination) {
  std::vector<std::pair<std::string_view, std::string_view>> replacements;
  for (const std::string_view secret : FindRemoteSecrets(destination)) {
    // The message may quote or escape the secret differently, so hide each piece between quotes and
    // backslashes separately.
    for (const std::string_view piece :
         absl::StrSplit(secret, absl::ByAnyChar("'\"\\"), absl::SkipEmpty())) {
      replacements.emplace_back(piece, kHidden);
    }
  }
  return HideUrlPasswords(absl::StrReplaceAll(message, replacements));
}

std::string HideArgumentSecrets(std::string_view word) {
  constexpr std::string_view kNameLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  for (size_t end = 0; (end = word.find('=', end)) != std::string_view::npos; ++end) {
    const std::string_view before = word.substr(0, end);
    const std::string_view name = before.substr(before.find_last_not_of(kNameLetters) + 1);
    if (name.size() < 2 || IsSafeToRecord(name)) continue;
    return absl::StrCat(HideUrlPasswords(before), "=", kHidden);
  }
  return HideUrlPasswords(word);
}

bool IsSafeToRecord(std::string_view variable) { return ListContains(kSafeVariables, variable); }

}  // namespace trainmark
