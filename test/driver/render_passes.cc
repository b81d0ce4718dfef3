// Render passes of both kinds. They take no GPU time; they matter for what may be recorded in them.
#include "entry.h"
#include "recording.h"

namespace sim {
namespace {

VkResult AddRenderPass(VkDevice device, std::vector<uint32_t> view_masks, VkRenderPass* out) {
  Locked state;
  *out = state.driver.NewHandle<VkRenderPass>();
  From(device).render_passes.Add(Id(*out), std::make_shared<RenderPass>(RenderPass{std::move(view_masks)}));
  return VK_SUCCESS;
}

VkResult CreateRenderPass(VkDevice device, const VkRenderPassCreateInfo* info,
                          const VkAllocationCallbacks* /*allocator*/, VkRenderPass* out) {
  std::vector<uint32_t> view_masks(info->subpassCount);
  if (const auto* multiview = FindInChain<VkRenderPassMultiviewCreateInfo>(
          info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO)) {
    std::copy_n(multiview->pViewMasks, multiview->subpassCount, view_masks.begin());
  }
  return AddRenderPass(device, view_masks, out);
}

VkResult CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2* info,
                           const VkAllocationCallbacks* /*allocator*/, VkRenderPass* out) {
  std::vector<uint32_t> view_masks(info->subpassCount);
  for (uint32_t i = 0; i < info->subpassCount; ++i) view_masks[i] = info->pSubpasses[i].viewMask;
  return AddRenderPass(device, view_masks, out);
}

void DestroyRenderPass(VkDevice device, VkRenderPass pass, const VkAllocationCallbacks* /*allocator*/) {
  const Locked state;
  From(device).render_passes.Remove(Id(pass));
}

void CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo* info,
                        VkSubpassContents contents) {
  const Recording buffer(handle);
  const Locked state;
  if (const auto pass = buffer->device->render_passes.Find(Id(info->renderPass), "an unknown render pass")) {
    buffer->pass = {true, contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS, false, 0,
                    pass->view_masks};
  }
}

void CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo* info,
                         const VkSubpassBeginInfo* subpass) {
  CmdBeginRenderPass(handle, info, subpass->contents);
}

void CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents) {
  const Recording buffer(handle);
  ++buffer->pass.subpass;
  buffer->pass.secondaries_only = contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
}

void CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo* subpass) {
  CmdNextSubpass(handle, subpass->contents);
}

void CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo* info) {
  const Recording buffer(handle);
  if ((info->flags & VK_RENDERING_RESUMING_BIT) != 0) buffer.Add({Command::Type::kResume});
  buffer->pass = {true,
                  (info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) != 0,
                  (info->flags & VK_RENDERING_SUSPENDING_BIT) != 0,
                  0,
                  {info->viewMask}};
}

void CmdEndPass(VkCommandBuffer handle) {
  const Recording buffer(handle);
  const bool suspends = buffer->pass.suspends;
  buffer->pass = {};
  if (suspends) buffer.Add({Command::Type::kSuspend});
}

}  // namespace

void AddRenderPassCommands(Entries& entries) {
  entries.Add<CreateRenderPass>("vkCreateRenderPass");
  entries.Add<CreateRenderPass2>("vkCreateRenderPass2", VK_API_VERSION_1_2);
  entries.Add<DestroyRenderPass>("vkDestroyRenderPass");
  entries.Add<CmdBeginRenderPass>("vkCmdBeginRenderPass");
  entries.Add<CmdBeginRenderPass2>("vkCmdBeginRenderPass2", VK_API_VERSION_1_2);
  entries.Add<CmdNextSubpass>("vkCmdNextSubpass");
  entries.Add<CmdNextSubpass2>("vkCmdNextSubpass2", VK_API_VERSION_1_2);
  entries.Add<CmdEndPass>("vkCmdEndRenderPass");
  entries.Add<CmdEndPass>("vkCmdEndRenderPass2", VK_API_VERSION_1_2);
  entries.AddPromoted<CmdBeginRendering>("vkCmdBeginRendering", VK_API_VERSION_1_3,
                                         "VK_KHR_dynamic_rendering");
  entries.AddPromoted<CmdEndPass>("vkCmdEndRendering", VK_API_VERSION_1_3, "VK_KHR_dynamic_rendering");
}

}  // namespace sim
