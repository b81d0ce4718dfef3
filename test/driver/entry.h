// The table of Vulkan commands, and the checks that precede every one of them.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "driver.h"

namespace sim {

// An extension and a structure that no Vulkan header knows.
constexpr const char* kFutureExtension = "VK_SIM_future_work";
constexpr int32_t kFutureStructure = 1'000'999'000;
// With this, every vkCmd command that the driver lacks stands for the one called kAnyCommand.
constexpr const char* kAnyCommandExtension = "VK_SIM_any_command";
constexpr const char* kAnyCommand = "vkCmdAnySIM";
constexpr const char* kStatisticsExtension = "VK_KHR_pipeline_executable_properties";

void CheckNotExited();
void CheckCallable(const Device& device);

template <typename First>
void CheckCall(First /*first*/) {
  CheckNotExited();
}
inline void CheckCall(VkDevice device) { CheckCallable(From(device)); }
inline void CheckCall(VkQueue queue) { CheckCallable(*From(queue).device); }
inline void CheckCall(VkCommandBuffer buffer) { CheckCallable(*From(buffer).device); }

// Wraps a command in CheckCall. Has no state.
template <auto Function>
struct Checked;
template <typename Result, typename First, typename... Rest, Result (*Function)(First, Rest...)>
struct Checked<Function> {
  static VKAPI_ATTR Result VKAPI_CALL Call(First first, Rest... rest) {
    CheckCall(first);
    return Function(first, rest...);
  }
};

// A command, and what a device needs to have it; plain data.
struct Entry {
  PFN_vkVoidFunction function = nullptr;
  uint32_t api_version = VK_API_VERSION_1_0;
  const char* extension = nullptr;
};

// Filled once by the Add...Commands functions, never destroyed, and then read by any thread.
struct Entries {
  template <auto Function>
  void Add(const std::string& name, uint32_t api_version = VK_API_VERSION_1_0,
           const char* extension = nullptr) {
    by_name[name] = {reinterpret_cast<PFN_vkVoidFunction>(&Checked<Function>::Call), api_version, extension};
  }

  template <auto Function>
  void AddExtension(const std::string& name, const char* extension) {
    Add<Function>(name, VK_API_VERSION_1_0, extension);
  }

  // A command of `extension` that became core in `api_version`, under both of its names.
  template <auto Function>
  void AddPromoted(const std::string& name, uint32_t api_version, const char* extension) {
    Add<Function>(name, api_version);
    AddExtension<Function>(name + std::string(extension).substr(3, 3), extension);
  }

  std::map<std::string, Entry> by_name;
};

void AddInstanceCommands(Entries& entries);
void AddDeviceCommands(Entries& entries);
void AddCalibrationCommands(Entries& entries);
void AddCommandBufferCommands(Entries& entries);
void AddWorkCommands(Entries& entries);
void AddRenderPassCommands(Entries& entries);
void AddQueryCommands(Entries& entries);
void AddSyncCommands(Entries& entries);
void AddQueueCommands(Entries& entries);
void AddResourceCommands(Entries& entries);

std::vector<std::string> DeviceExtensions(const Settings& settings);

// Vulkan's two-call enumeration.
template <typename Item>
VkResult Enumerate(const std::vector<Item>& items, uint32_t* count, Item* out) {
  const auto size = static_cast<uint32_t>(items.size());
  *count = out == nullptr ? size : std::min(*count, size);
  if (out != nullptr) std::copy_n(items.begin(), *count, out);
  return *count < size ? VK_INCOMPLETE : VK_SUCCESS;
}

// The structure of this type in a pNext chain, or null.
template <typename Structure>
const Structure* FindInChain(const void* chain, int32_t type) {
  for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr; link = link->pNext) {
    int32_t found = 0;
    std::memcpy(&found, &link->sType, sizeof found);
    if (found == type) return reinterpret_cast<const Structure*>(link);
  }
  return nullptr;
}

}  // namespace sim
