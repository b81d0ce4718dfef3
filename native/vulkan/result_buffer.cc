#include "vulkan/result_buffer.h"

#include <algorithm>

namespace gpu_tracer {
namespace {

constexpr VkDeviceSize kMinBytes = 16 * sizeof(QueryResult);

}  // namespace

bool ResultBuffer::reserve(const DeviceTable& vk, ResultMemory& memory,
                           const std::vector<QueryRange>& ranges) {
  VkDeviceSize size = 0;
  for (const QueryRange& range : ranges) size += range.count * sizeof(QueryResult);
  if (part_.size > 0 && size <= part_.size) return true;
  // It at least doubles, so the parts that it has outgrown add up to less than the last.
  const ResultMemory::Part larger = memory.take(vk, std::max({kMinBytes, size, 2 * part_.size}));
  if (larger.size > 0) part_ = larger;
  return larger.size > 0;
}

void ResultBuffer::recordCopy(const DeviceTable& vk, VkCommandBuffer commands,
                              const std::vector<QueryRange>& ranges, bool allWritten) const {
  const auto barrier = [&](VkPipelineStageFlags stage, VkAccessFlags access) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                 access};
    vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, stage, 0, 1, &memory, 0, nullptr, 0,
                            nullptr);
  };
  // On NVIDIA's GPUs only VK_QUERY_RESULT_WAIT_BIT waits for the results. It is invalid for a query that
  // nothing wrote, so otherwise a barrier has to do. Lavapipe skips a barrier at the start of a command
  // buffer, so there a small fill comes first.
  const VkQueryResultFlags flags = kWithAvailability | (allWritten ? VK_QUERY_RESULT_WAIT_BIT : 0);
  if (vk.copiesAllResults) vk.vkCmdFillBuffer(commands, part_.buffer, part_.offset, sizeof(QueryResult), 0);
  barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT);
  VkDeviceSize offset = part_.offset;
  for (const QueryRange& range : ranges) {
    vk.vkCmdCopyQueryPoolResults(commands, range.pool, range.first, range.count, part_.buffer, offset,
                                 sizeof(QueryResult), flags);
    offset += range.count * sizeof(QueryResult);
  }
  barrier(VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

}  // namespace gpu_tracer
