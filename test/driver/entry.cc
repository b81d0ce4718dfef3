// The loader's way into the driver.
#include "entry.h"

#include <cstdlib>

namespace sim {
namespace {

const Entry* FindEntry(const char* name);

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice handle, const char* name) {
  const Device& device = From(handle);
  const Entry* entry = FindEntry(name);
  if (entry == nullptr && std::strncmp(name, "vkCmd", 5) == 0) entry = FindEntry(kAnyCommand);
  if (entry == nullptr || entry->api_version > device.api_version) return nullptr;
  if (entry->extension != nullptr && device.extensions.count(entry->extension) == 0) return nullptr;
  return entry->function;
}

const Entry* FindEntry(const char* name) {
  static const Entries* const entries = [] {
    auto* all = new Entries;
    all->Add<GetDeviceProcAddr>("vkGetDeviceProcAddr");
    for (auto add : {AddInstanceCommands, AddDeviceCommands, AddCalibrationCommands, AddCommandBufferCommands,
                     AddWorkCommands, AddRenderPassCommands, AddQueryCommands, AddSyncCommands,
                     AddQueueCommands, AddResourceCommands}) {
      add(*all);
    }
    return all;
  }();
  const auto found = entries->by_name.find(name);
  return found == entries->by_name.end() ? nullptr : &found->second;
}

PFN_vkVoidFunction FindFunction(const char* name) {
  const Entry* entry = FindEntry(name);
  return entry == nullptr ? nullptr : entry->function;
}

}  // namespace

void CheckNotExited() {
  if (Require(!Driver::Get().exited.load(std::memory_order_relaxed),
              "a call after the driver's exit handler")) {
    return;
  }
  std::abort();
}

void CheckCallable(const Device& device) {
  CheckNotExited();
  Require(!device.destroyed.load(std::memory_order_relaxed), "a call on a destroyed device");
  Require(device.forks_before == Driver::Get().forks.load(std::memory_order_relaxed),
          "a forked child uses its parent's device");
}

}  // namespace sim

SIM_EXPORT VKAPI_ATTR VkResult VKAPI_CALL vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* pVersion) {
  *pVersion = std::min(*pVersion, 5U);
  return VK_SUCCESS;
}

SIM_EXPORT VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetInstanceProcAddr(VkInstance /*instance*/,
                                                                              const char* pName) {
  return sim::FindFunction(pName);
}

SIM_EXPORT VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vk_icdGetPhysicalDeviceProcAddr(VkInstance /*instance*/,
                                                                                    const char* pName) {
  return std::strstr(pName, "PhysicalDevice") != nullptr ? sim::FindFunction(pName) : nullptr;
}
