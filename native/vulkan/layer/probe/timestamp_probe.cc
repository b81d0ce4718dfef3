#include "vulkan/layer/probe/timestamp_probe.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "vulkan/layer/probe/probe_kernel.h"

namespace gpu_tracer::layer {
namespace {

// Each round has a chain of this many dispatches without timestamps, and then one with a timestamp after
// each.
constexpr uint32_t kChainLength = 24;
constexpr uint32_t kRounds = 12;
constexpr uint32_t kQueriesPerRound = kChainLength + 1;
constexpr uint32_t kQueries = 1 + kRounds * kQueriesPerRound;
// The rounds alternate between these sizes, because a cost that depends on the work is of no use.
constexpr std::array<uint32_t, 2> kGroupCounts = {1, ProbeKernel::kMaxGroups};
// The cost counts as constant if the middle half of the rounds agree within the larger of these.
constexpr double kToleranceNs = 300;
constexpr double kTolerance = 0.25;
// A longer cost or latency cannot be right.
constexpr double kMostNs = 1e6;
constexpr uint64_t kTimeoutNs = 2'000'000'000;

using Ticks = std::array<uint64_t, kQueries>;

// The Vulkan objects of one measurement.
class Probe {
 public:
  explicit Probe(const Device& device)
      : getProcAddr_(device.handles().getDeviceProcAddr), vk_(device.table()), kernel_(device) {}
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  // Objects that unfinished work still uses are left to the device.
  ~Probe() {
    if (stillRuns_) return;
    if (fence_ != VK_NULL_HANDLE) vk_.vkDestroyFence(vk_.device, fence_, nullptr);
    if (commandPool_ != VK_NULL_HANDLE) vk_.vkDestroyCommandPool(vk_.device, commandPool_, nullptr);
    if (queries_ != VK_NULL_HANDLE) vk_.vkDestroyQueryPool(vk_.device, queries_, nullptr);
    kernel_.destroy();
  }

  bool run(uint32_t family, uint32_t queueIndex, Ticks& ticks) {
    return kernel_.create() && createCommands(family) && record() && submitAndWait(family, queueIndex) &&
           vk_.vkGetQueryPoolResults(vk_.device, queries_, 0, kQueries, sizeof ticks, ticks.data(),
                                     sizeof ticks[0], VK_QUERY_RESULT_64_BIT) == VK_SUCCESS;
  }

 private:
  bool createCommands(uint32_t family) {
    auto queries = structure<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
    queries.queryType = VK_QUERY_TYPE_TIMESTAMP;
    queries.queryCount = kQueries;
    auto pool = structure<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.queueFamilyIndex = family;
    if (!createObject(vk_.device, vk_.vkCreateQueryPool, queries, queries_) ||
        !createObject(vk_.device, vk_.vkCreateCommandPool, pool, commandPool_) ||
        !createObject(vk_.device, vk_.vkCreateFence,
                      structure<VkFenceCreateInfo>(VK_STRUCTURE_TYPE_FENCE_CREATE_INFO), fence_))
      return false;
    auto info = structure<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    info.commandPool = commandPool_;
    info.commandBufferCount = 1;
    return vk_.vkAllocateCommandBuffers(vk_.device, &info, &commands_) == VK_SUCCESS &&
           vk_.setLoaderData(vk_.device, commands_) == VK_SUCCESS;
  }

  // Each timestamp goes where the layer puts it: after a dispatch, and before the barrier that follows.
  bool record() {
    constexpr VkPipelineStageFlags kCompute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                  VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    uint32_t query = 0;
    const auto addDispatch = [&](uint32_t groups, bool timed) {
      kernel_.dispatch(commands_, groups);
      if (timed) vk_.vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries_, query++);
      vk_.vkCmdPipelineBarrier(commands_, kCompute, kCompute, 0, 1, &barrier, 0, nullptr, 0, nullptr);
    };

    const auto info = structure<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    if (vk_.vkBeginCommandBuffer(commands_, &info) != VK_SUCCESS) return false;
    vk_.vkCmdResetQueryPool(commands_, queries_, 0, kQueries);
    kernel_.bind(commands_);
    addDispatch(1, true);
    for (uint32_t round = 0; round < kRounds; round++) {
      for (uint32_t i = 1; i <= 2 * kChainLength; i++)
        addDispatch(kGroupCounts[round % kGroupCounts.size()], i >= kChainLength);
    }
    return vk_.vkEndCommandBuffer(commands_) == VK_SUCCESS;
  }

  bool submitAndWait(uint32_t family, uint32_t queueIndex) {
    VkQueue queue = VK_NULL_HANDLE;
    lookUp<PFN_vkGetDeviceQueue>(getProcAddr_, vk_.device, {"vkGetDeviceQueue"})(vk_.device, family,
                                                                                 queueIndex, &queue);
    if (queue == VK_NULL_HANDLE || vk_.setLoaderData(vk_.device, queue) != VK_SUCCESS) return false;
    auto info = structure<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO);
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands_;
    if (vk_.vkQueueSubmit(queue, 1, &info, fence_) != VK_SUCCESS) return false;
    stillRuns_ = vk_.vkWaitForFences(vk_.device, 1, &fence_, VK_TRUE, kTimeoutNs) != VK_SUCCESS;
    return !stillRuns_;
  }

  PFN_vkGetDeviceProcAddr getProcAddr_;
  const DeviceTable& vk_;
  ProbeKernel kernel_;
  bool stillRuns_ = false;
  VkQueryPool queries_ = VK_NULL_HANDLE;
  VkCommandPool commandPool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
};

}  // namespace

TimestampCost measureTimestampCost(const Device& device, uint32_t family, uint32_t queueIndex) {
  Ticks ticks{};
  if (!Probe(device).run(family, queueIndex, ticks))
    return {std::nullopt, 0, "the driver failed the measurement"};

  const TickMath tickMath(device.family(family).timestampValidBits);
  std::array<double, kRounds> costsNs{};
  double shortestChainNs = kMostNs * kChainLength;
  for (size_t round = 0; round < kRounds; round++) {
    const uint64_t* const first = &ticks[round * kQueriesPerRound];
    const auto without = static_cast<double>(tickMath.offset(first[1], first[0]));
    const auto with = static_cast<double>(tickMath.offset(first[kQueriesPerRound], first[1]));
    // The chain without timestamps still has one, at its end.
    costsNs[round] = (with - without) * device.nsPerTick() / (kChainLength - 1);
    shortestChainNs = std::min(shortestChainNs, without * device.nsPerTick());
  }
  std::sort(costsNs.begin(), costsNs.end());
  const double medianNs = (costsNs[kRounds / 2 - 1] + costsNs[kRounds / 2]) / 2;
  const double spreadNs = costsNs[kRounds - 1 - kRounds / 4] - costsNs[kRounds / 4];
  const bool isPlausible = device.nsPerTick() > 0 && medianNs >= 0 && medianNs < kMostNs;
  if (!isPlausible || spreadNs > std::max(kToleranceNs, kTolerance * medianNs))
    return {std::nullopt, 0, "it was not constant when it was measured"};
  const double latencyNs = (shortestChainNs - medianNs) / kChainLength;
  return {static_cast<uint32_t>(std::lround(medianNs)), static_cast<uint32_t>(std::max(0.0, latencyNs)),
          nullptr};
}

}  // namespace gpu_tracer::layer
