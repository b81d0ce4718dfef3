// Commands that take GPU time, and those around them. One argument of each gives its nanoseconds and another
// its tag; README.md says which.
#include "entry.h"
#include "recording.h"

namespace sim {
namespace {

void AddWork(VkCommandBuffer handle, uint64_t duration_ns, uint32_t tag) {
  Recording(handle).Add({Command::Type::kWork, duration_ns, tag});
}

void CmdDispatch(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t /*z*/) { AddWork(handle, x, y); }

void CmdDispatchBase(VkCommandBuffer handle, uint32_t /*base_x*/, uint32_t /*base_y*/, uint32_t /*base_z*/,
                     uint32_t x, uint32_t y, uint32_t /*z*/) {
  AddWork(handle, x, y);
}

// Serves draws too, whose further arguments it ignores.
void CmdIndirect(VkCommandBuffer handle, VkBuffer /*buffer*/, VkDeviceSize offset) {
  AddWork(handle, offset, 0);
}

// Serves indexed draws too.
void CmdDraw(VkCommandBuffer handle, uint32_t vertices, uint32_t instances) {
  AddWork(handle, vertices, instances);
}

void CmdFillBuffer(VkCommandBuffer handle, VkBuffer /*buffer*/, VkDeviceSize /*offset*/, VkDeviceSize size,
                   uint32_t data) {
  AddWork(handle, size, data);
}

void CmdCopyBuffer(VkCommandBuffer handle, VkBuffer /*from*/, VkBuffer /*to*/, uint32_t count,
                   const VkBufferCopy* regions) {
  for (uint32_t i = 0; i < count; ++i) {
    AddWork(handle, regions[i].size, static_cast<uint32_t>(regions[i].dstOffset));
  }
}

void CmdAny(VkCommandBuffer handle) { AddWork(handle, 1000, 0); }

// Has more arguments than fit in registers. It lasts for their sum.
void CmdWideWork(VkCommandBuffer handle, uint32_t a, uint64_t b, uint32_t c, uint64_t d, uint32_t e,
                 uint64_t f, uint32_t g, uint64_t h, uint32_t i, uint64_t j, float k) {
  AddWork(handle, a + b + c + d + e + f + g + h + i + j + static_cast<uint64_t>(k), 0);
}

void CmdBarrier(VkCommandBuffer handle) { Recording(handle).Add({Command::Type::kBarrier}); }

void CmdSetState(VkCommandBuffer handle) { const Recording buffer(handle); }

void CmdLabel(VkCommandBuffer handle) {
  const Recording buffer(handle);
  ++Locked().driver.counts["labelCommands"];
}

void CmdBeginVideoCoding(VkCommandBuffer handle) { Recording(handle)->in_video_coding = true; }
void CmdEndVideoCoding(VkCommandBuffer handle) { Recording(handle)->in_video_coding = false; }

void CmdBeginPerTile(VkCommandBuffer handle) { Recording(handle)->in_per_tile_execution = true; }
void CmdEndPerTile(VkCommandBuffer handle) { Recording(handle)->in_per_tile_execution = false; }

}  // namespace

void AddWorkCommands(Entries& entries) {
  entries.Add<CmdDispatch>("vkCmdDispatch");
  entries.Add<CmdDispatchBase>("vkCmdDispatchBase", VK_API_VERSION_1_1);
  entries.Add<CmdIndirect>("vkCmdDispatchIndirect");
  entries.Add<CmdIndirect>("vkCmdDrawIndirect");
  entries.Add<CmdIndirect>("vkCmdDrawIndexedIndirect");
  entries.Add<CmdDraw>("vkCmdDraw");
  entries.Add<CmdDraw>("vkCmdDrawIndexed");
  entries.Add<CmdFillBuffer>("vkCmdFillBuffer");
  entries.Add<CmdCopyBuffer>("vkCmdCopyBuffer");
  entries.AddExtension<AddWork>("vkCmdFutureWorkSIM", kFutureExtension);
  entries.AddExtension<CmdWideWork>("vkCmdFutureWideWorkSIM", kFutureExtension);
  entries.AddExtension<CmdAny>(kAnyCommand, kAnyCommandExtension);
  entries.AddExtension<CmdSetState>("vkCmdBindShadersEXT", "VK_EXT_shader_object");
  entries.AddExtension<CmdBeginPerTile>("vkCmdBeginPerTileExecutionQCOM", "VK_QCOM_tile_shading");
  entries.AddExtension<CmdEndPerTile>("vkCmdEndPerTileExecutionQCOM", "VK_QCOM_tile_shading");
  entries.Add<CmdBarrier>("vkCmdPipelineBarrier");
  entries.AddPromoted<CmdBarrier>("vkCmdPipelineBarrier2", VK_API_VERSION_1_3, "VK_KHR_synchronization2");
  entries.Add<CmdSetState>("vkCmdBindPipeline");
  entries.Add<CmdLabel>("vkCmdBeginDebugUtilsLabelEXT");
  entries.Add<CmdLabel>("vkCmdEndDebugUtilsLabelEXT");
  entries.Add<CmdLabel>("vkCmdInsertDebugUtilsLabelEXT");
  entries.AddExtension<CmdBeginVideoCoding>("vkCmdBeginVideoCodingKHR", "VK_KHR_video_queue");
  entries.AddExtension<CmdEndVideoCoding>("vkCmdEndVideoCodingKHR", "VK_KHR_video_queue");
}

}  // namespace sim
