#include "vulkan/gpu_identity.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace gpu_tracer {
namespace {

bool offersPciAddress(const DeviceHandles& handles) {
  const auto list = lookUp<PFN_vkEnumerateDeviceExtensionProperties>(
      handles.getInstanceProcAddr, handles.instance, {"vkEnumerateDeviceExtensionProperties"});
  uint32_t count = 0;
  if (list == nullptr || list(handles.physicalDevice, nullptr, &count, nullptr) != VK_SUCCESS) return false;
  std::vector<VkExtensionProperties> offered(count);
  return list(handles.physicalDevice, nullptr, &count, offered.data()) >= VK_SUCCESS &&
         std::any_of(offered.begin(), offered.end(), [](const VkExtensionProperties& each) {
           return std::strcmp(each.extensionName, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME) == 0;
         });
}

}  // namespace

counters::GpuIdentity identifyGpu(const DeviceHandles& handles, const std::string& name) {
  const auto find = [&](const char* command) {
    return lookUp<PFN_vkGetPhysicalDeviceProperties2>(handles.getInstanceProcAddr, handles.instance,
                                                      {command});
  };
  auto getProperties = handles.vulkan11 ? nullptr : find("vkGetPhysicalDeviceProperties2KHR");
  if (getProperties == nullptr) getProperties = find("vkGetPhysicalDeviceProperties2");
  if (getProperties == nullptr) return {name, 0, {}, {}};

  auto pci = structure<VkPhysicalDevicePCIBusInfoPropertiesEXT>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT);
  auto ids = structure<VkPhysicalDeviceIDProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
  auto all = structure<VkPhysicalDeviceProperties2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
  all.pNext = &ids;
  if (offersPciAddress(handles)) ids.pNext = &pci;
  // A loader that emulates the call for an instance of Vulkan 1.0 leaves the chain as it is.
  pci.pciBus = UINT32_MAX;
  getProperties(handles.physicalDevice, &all);

  std::array<char, 40> address{};
  if (pci.pciBus != UINT32_MAX) {
    static_cast<void>(std::snprintf(address.data(), address.size(), "%04x:%02x:%02x.%x", pci.pciDomain,
                                    pci.pciBus, pci.pciDevice, pci.pciFunction));
  }
  return {name, all.properties.vendorID, counters::formatUuid(ids.deviceUUID), address.data()};
}

}  // namespace gpu_tracer
