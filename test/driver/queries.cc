// Query pools, and the rules for queries that can be checked before the GPU runs them.
#include <bitset>

#include "entry.h"
#include "recording.h"

namespace sim {
namespace {

std::shared_ptr<QueryPool> FindRange(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count) {
  auto pool = From(device).query_pools.Find(Id(handle), "an unknown or destroyed query pool");
  if (pool &&
      !Require(uint64_t{first} + count <= pool->queries.size(), "a range of queries leaves its pool")) {
    return nullptr;
  }
  return pool;
}

VkResult CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo* info,
                         const VkAllocationCallbacks* /*allocator*/, VkQueryPool* out) {
  Locked state;
  if (TakeFailure(state.settings.failing_query_pools)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  *out = state.driver.NewHandle<VkQueryPool>();
  From(device).query_pools.Add(Id(*out),
                               std::make_shared<QueryPool>(QueryPool{std::vector<Query>(info->queryCount)}));
  state.driver.counts["liveQueries"] += info->queryCount;
  return VK_SUCCESS;
}

void DestroyQueryPool(VkDevice device, VkQueryPool handle, const VkAllocationCallbacks* /*allocator*/) {
  if (handle == VK_NULL_HANDLE) return;
  Locked state;
  const auto pool = FindRange(device, handle, 0, 0);
  if (!pool) return;
  const bool pending = std::any_of(pool->queries.begin(), pool->queries.end(),
                                   [](const Query& query) { return query.pending_uses != 0; });
  Require(!pending || state.settings.device_lost,
          "00793: a query pool is destroyed while work that uses it is pending");
  state.driver.counts["liveQueries"] -= static_cast<int64_t>(pool->queries.size());
  From(device).query_pools.Remove(Id(handle));
}

void ResetQueryPool(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count) {
  Locked state;
  Require(From(device).host_query_reset, "02665: vkResetQueryPool without the hostQueryReset feature");
  const auto pool = FindRange(device, handle, first, count);
  for (uint32_t i = 0; pool && i < count; ++i) {
    Query& query = pool->queries[first + i];
    Require(query.pending_uses == 0 || state.settings.device_lost,
            "02741: vkResetQueryPool on a query whose work is pending");
    query.state = Query::State::kReset;
  }
}

void Store(char* out, size_t index, uint64_t value, VkQueryResultFlags flags) {
  if ((flags & VK_QUERY_RESULT_64_BIT) != 0) {
    std::memcpy(out + index * sizeof value, &value, sizeof value);
  } else {
    const auto narrow = static_cast<uint32_t>(value);
    std::memcpy(out + index * sizeof narrow, &narrow, sizeof narrow);
  }
}

// As on hardware, a query whose recorded reset has not run yet still gives its old value as available.
VkResult GetQueryPoolResults(VkDevice device, VkQueryPool handle, uint32_t first, uint32_t count, size_t size,
                             void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  Locked state;
  const bool with_availability = (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0;
  const size_t width = (flags & VK_QUERY_RESULT_64_BIT) != 0 ? 8 : 4;
  const auto pool = FindRange(device, handle, first, count);
  if (!pool || !Require(count == 0 || (count - 1) * stride + (with_availability ? 2 : 1) * width <= size,
                        "00817: query results do not fit their buffer")) {
    return VK_ERROR_UNKNOWN;
  }
  Require((flags & VK_QUERY_RESULT_PARTIAL_BIT) == 0, "00818: partial results of a timestamp query");
  VkResult result = VK_SUCCESS;
  for (uint32_t i = 0; i < count; ++i) {
    const Query& query = pool->queries[first + i];
    if ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0) {
      From(device).changed.wait(state.lock,
                                [&] { return query.pending_uses == 0 || state.settings.device_lost; });
    }
    if (state.settings.device_lost) return VK_ERROR_DEVICE_LOST;
    Require(query.state != Query::State::kNeverReset, "a query is read before its first reset");
    const bool available = query.state == Query::State::kAvailable;
    Require(available || (flags & VK_QUERY_RESULT_WAIT_BIT) == 0,
            "a wait for a query that nothing will write");
    char* out = static_cast<char*>(data) + i * stride;
    if (available) Store(out, 0, query.ticks, flags);
    if (with_availability) Store(out, 1, available ? 1 : 0, flags);
    if (!available) result = VK_NOT_READY;
  }
  return result;
}

void RequireUnprotected(const Recording& buffer) {
  Require((buffer->pool->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) == 0,
          "a query in a protected command buffer");
}

void CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count) {
  // Video decode, video encode and optical flow, which older headers do not all name.
  constexpr VkQueueFlags kResettingQueues =
      VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | 0x20 | 0x40 | 0x100;
  const Recording buffer(handle);
  RequireUnprotected(buffer);
  Require(!buffer->pass.active, "vkCmdResetQueryPool in a render pass");
  Require(!buffer->in_video_coding, "vkCmdResetQueryPool in video coding");
  Require((buffer.family().queueFlags & kResettingQueues) != 0,
          "vkCmdResetQueryPool on a transfer-only queue");
  buffer.Add({Command::Type::kResetQueries, Id(pool), first, count});
}

// Only as the tracer asks for them: 64 bits each, with their availability, side by side.
void CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                             VkBuffer to, VkDeviceSize offset, VkDeviceSize stride,
                             VkQueryResultFlags flags) {
  const Recording buffer(handle);
  const Locked state;
  const auto target = buffer->device->buffers.Find(Id(to), "queries are copied to an unknown buffer");
  if (!target ||
      !Require(stride == 16 && target->memory && offset + count * stride <= 8 * target->memory->words.size(),
               "00824: copied queries do not fit their buffer")) {
    return;
  }
  buffer.Add({Command::Type::kCopyQueries, Id(pool), first, count, &target->memory->words[offset / 8],
              (flags & VK_QUERY_RESULT_WAIT_BIT) != 0});
}

// Every query that is begun counts as a performance query of the whole buffer.
void CmdBeginQuery(VkCommandBuffer handle) {
  Require(Recording(handle)->commands.empty(),
          "03224: a command comes before the begin of a performance query");
}

void CmdEndQuery(VkCommandBuffer handle) { Recording(handle)->performance_query_ended = true; }

template <typename Stage>
void CmdWriteTimestamp(VkCommandBuffer handle, Stage /*stage*/, VkQueryPool pool, uint32_t query) {
  const Recording buffer(handle);
  RequireUnprotected(buffer);
  Require(buffer.family().timestampValidBits != 0, "00829: a timestamp on a family with no valid bits");
  Require(!buffer->in_per_tile_execution, "10640: a timestamp in per-tile execution");
  const CommandBuffer::Pass& pass = buffer->pass;
  const size_t views = pass.active ? std::bitset<32>(pass.view_masks.at(pass.subpass)).count() : 1;
  buffer.Add({Command::Type::kTimestamp, Id(pool), query, static_cast<uint32_t>(std::max<size_t>(views, 1))});
}

}  // namespace

void AddQueryCommands(Entries& entries) {
  entries.Add<CreateQueryPool>("vkCreateQueryPool");
  entries.Add<DestroyQueryPool>("vkDestroyQueryPool");
  entries.AddPromoted<ResetQueryPool>("vkResetQueryPool", VK_API_VERSION_1_2, "VK_EXT_host_query_reset");
  entries.Add<GetQueryPoolResults>("vkGetQueryPoolResults");
  entries.Add<CmdCopyQueryPoolResults>("vkCmdCopyQueryPoolResults");
  entries.Add<CmdBeginQuery>("vkCmdBeginQuery");
  entries.Add<CmdEndQuery>("vkCmdEndQuery");
  entries.Add<CmdResetQueryPool>("vkCmdResetQueryPool");
  entries.Add<CmdWriteTimestamp<VkPipelineStageFlagBits>>("vkCmdWriteTimestamp");
  entries.AddPromoted<CmdWriteTimestamp<VkPipelineStageFlags2>>("vkCmdWriteTimestamp2", VK_API_VERSION_1_3,
                                                                "VK_KHR_synchronization2");
}

}  // namespace sim
