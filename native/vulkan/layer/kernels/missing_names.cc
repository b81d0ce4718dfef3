#include "vulkan/layer/kernels/missing_names.h"

#include <atomic>
#include <string_view>

namespace gpu_tracer::layer {
namespace {

bool runWantsNames() { return platform::environmentVariable("GPU_TRACER_RUN_NAMES") == "1"; }

bool isLlama(const VkApplicationInfo* application) {
  return application != nullptr && application->pApplicationName != nullptr &&
         std::string_view(application->pApplicationName) == "ggml-vulkan";
}

}  // namespace

bool hasRequestedLabels(const VkApplicationInfo* application) {
  return isLlama(application) && platform::environmentVariable("GPU_TRACER_RUN_LLAMA_LABELS") == "1";
}

void checkLlamaNames(ProcessState& process, const VkApplicationInfo* application) {
  if (!isLlama(application) || !runWantsNames() ||
      !platform::environmentVariable("GGML_VK_DEBUG_MARKERS").empty())
    return;
  process.bus().warn({},
                     "llama.cpp's kernels are named by hashes, because the program or a script removed "
                     "GGML_VK_DEBUG_MARKERS from the environment. Leave it set.");
}

void noteDawnWithoutNames(ProcessState& process) {
  static std::atomic<bool> said{false};
  if (said.exchange(true) || !runWantsNames()) return;
  const bool preloaded =
      platform::environmentVariable("NODE_OPTIONS").find("preload.js") != std::string::npos;
  const std::string otherDawn =
      "this is not the webgpu package running on Node or Bun. If the program can pass flags to Dawn, have it "
      "pass gpu-tracer's webgpuFlags. For the nodes of an onnxruntime model, use report with --by zone.";
  const std::string lostPreload =
      "NODE_OPTIONS lacks the --require that keeps their names: the program or a script replaced the "
      "variable, or Node runs with --permission. Add to it instead, as in "
      "NODE_OPTIONS=\"$NODE_OPTIONS --flag\", or pass gpu-tracer's webgpuFlags to create().";
  process.bus().warn(
      {}, "WebGPU's kernels are named by hashes, because " + (preloaded ? otherDawn : lostPreload));
}

}  // namespace gpu_tracer::layer
