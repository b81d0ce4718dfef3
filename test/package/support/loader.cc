// A stand-in for vulkan-1.dll. Wine's own passes calls to Linux, and so never loads a layer or driver built
// for Windows. This one reads the same variables and manifests as the real one, and serves one driver beneath
// at most one layer. A lookup returns the first in the chain, with no trampoline.

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>
#include <windows.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <regex>
#include <string>

namespace {

std::wstring FirstIn(const wchar_t* variable) {
  std::array<wchar_t, 4096> value{};
  GetEnvironmentVariableW(variable, value.data(), value.size());
  const std::wstring list = value.data();
  return list.substr(0, list.find(L';'));
}

std::string Field(const std::wstring& manifest, const std::string& key) {
  std::array<char, 4096> text{};
  if (std::FILE* file = _wfopen(manifest.c_str(), L"rb")) {
    (void)std::fread(text.data(), 1, text.size() - 1, file);
    (void)std::fclose(file);
  }
  std::cmatch match;
  return std::regex_search(text.data(), match, std::regex('"' + key + R"(": "([^"]+))")) ? match.str(1) : "";
}

std::wstring Widen(const std::string& ascii) { return {ascii.begin(), ascii.end()}; }

template <typename Function>
Function Load(const std::wstring& manifest, const std::string& symbol) {
  const std::wstring folder = manifest.substr(0, manifest.find_last_of(L"\\/") + 1);
  HMODULE library = LoadLibraryW((folder + Widen(Field(manifest, "library_path"))).c_str());
  return reinterpret_cast<Function>(GetProcAddress(library, symbol.c_str()));
}

PFN_vkGetInstanceProcAddr Driver() {
  static const auto get =
      Load<PFN_vkGetInstanceProcAddr>(FirstIn(L"VK_DRIVER_FILES"), "vk_icdGetInstanceProcAddr");
  return get;
}

#define FIND(get, instance, name) reinterpret_cast<PFN_vk##name>(get(instance, "vk" #name))
#define OFFER(command, function) \
  if (std::strcmp(name, "vk" #command) == 0) return reinterpret_cast<PFN_vkVoidFunction>(function)

// A layer tells whose an object is by its first word, which it shares with its instance or device.
VkResult VKAPI_CALL Adopt(VkDevice device, void* object) {
  *static_cast<void**>(object) = device;
  return VK_SUCCESS;
}

VkResult VKAPI_CALL LastCreateInstance(const VkInstanceCreateInfo* info,
                                       const VkAllocationCallbacks* allocator, VkInstance* instance) {
  const VkResult result = FIND(Driver(), nullptr, CreateInstance)(info, allocator, instance);
  if (result != VK_SUCCESS) return result;
  uint32_t count = 1;
  VkPhysicalDevice physical = nullptr;
  FIND(Driver(), *instance, EnumeratePhysicalDevices)(*instance, &count, &physical);
  *reinterpret_cast<void**>(*instance) = *instance;
  *reinterpret_cast<void**>(physical) = *instance;
  return result;
}

VkResult VKAPI_CALL LastCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                     const VkAllocationCallbacks* allocator, VkDevice* device) {
  const VkResult result = FIND(Driver(), nullptr, CreateDevice)(physical, info, allocator, device);
  return result == VK_SUCCESS ? Adopt(*device, *device) : result;
}

void VKAPI_CALL LastGetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue* queue) {
  FIND(Driver(), nullptr, GetDeviceQueue)(device, family, index, queue);
  Adopt(device, *queue);
}

VkResult VKAPI_CALL LastAllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo* info,
                                               VkCommandBuffer* buffers) {
  const VkResult result = FIND(Driver(), nullptr, AllocateCommandBuffers)(device, info, buffers);
  for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; ++i) Adopt(device, buffers[i]);
  return result;
}

PFN_vkVoidFunction VKAPI_CALL LastDeviceProcAddr(VkDevice device, const char* name) {
  OFFER(GetDeviceProcAddr, LastDeviceProcAddr);
  OFFER(GetDeviceQueue, LastGetDeviceQueue);
  OFFER(AllocateCommandBuffers, LastAllocateCommandBuffers);
  return FIND(Driver(), nullptr, GetDeviceProcAddr)(device, name);
}

PFN_vkVoidFunction VKAPI_CALL LastInstanceProcAddr(VkInstance instance, const char* name) {
  OFFER(CreateInstance, LastCreateInstance);
  OFFER(CreateDevice, LastCreateDevice);
  OFFER(GetDeviceProcAddr, LastDeviceProcAddr);
  return Driver()(instance, name);
}

const VkNegotiateLayerInterface& First() {
  static const VkNegotiateLayerInterface first = [] {
    VkNegotiateLayerInterface found{
        LAYER_NEGOTIATE_INTERFACE_STRUCT, nullptr, 2, LastInstanceProcAddr, LastDeviceProcAddr, nullptr};
    // A file only: the real loader cannot list a folder whose path is not ASCII, as the tests' is not.
    const std::wstring manifest = FirstIn(L"VK_ADD_LAYER_PATH");
    const std::wstring name = Widen(Field(manifest, "name"));
    if (!name.empty() && name == FirstIn(L"VK_INSTANCE_LAYERS")) {
      const std::string symbol = Field(manifest, "vkNegotiateLoaderLayerInterfaceVersion");
      Load<PFN_vkNegotiateLoaderLayerInterfaceVersion>(manifest, symbol)(&found);
    }
    return found;
  }();
  return first;
}

thread_local VkDevice newest_device = nullptr;

VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                                   VkInstance* instance) {
  newest_device = nullptr;
  VkLayerInstanceLink link{nullptr, LastInstanceProcAddr, nullptr};
  VkLayerInstanceCreateInfo chain{
      VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, info->pNext, VK_LAYER_LINK_INFO, {&link}};
  VkInstanceCreateInfo request = *info;
  request.pNext = &chain;
  return FIND(First().pfnGetInstanceProcAddr, nullptr, CreateInstance)(&request, allocator, instance);
}

VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                                 const VkAllocationCallbacks* allocator, VkDevice* device) {
  constexpr VkStructureType kType = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  VkLayerDeviceLink link{nullptr, LastInstanceProcAddr, LastDeviceProcAddr};
  VkLayerDeviceCreateInfo callback{kType, info->pNext, VK_LOADER_DATA_CALLBACK, {}};
  callback.u.pfnSetDeviceLoaderData = Adopt;
  VkLayerDeviceCreateInfo chain{kType, &callback, VK_LAYER_LINK_INFO, {&link}};
  VkDeviceCreateInfo request = *info;
  request.pNext = &chain;
  const VkResult result =
      FIND(First().pfnGetInstanceProcAddr, nullptr, CreateDevice)(physical, &request, allocator, device);
  if (result == VK_SUCCESS) newest_device = *device;
  return result;
}

}  // namespace

extern "C" __declspec(dllexport) PFN_vkVoidFunction VKAPI_CALL vkGetDeviceProcAddr(VkDevice device,
                                                                                   const char* name) {
  return First().pfnGetDeviceProcAddr(device, name);
}

extern "C" __declspec(dllexport) PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance,
                                                                                     const char* name) {
  OFFER(CreateInstance, CreateInstance);
  OFFER(CreateDevice, CreateDevice);
  if (instance == nullptr) return Driver()(nullptr, name);
  // With no trampolines, a device's command has to be that of some device.
  const bool of_device = newest_device != nullptr && std::strstr(name, "Instance") == nullptr &&
                         std::strstr(name, "Physical") == nullptr;
  const PFN_vkVoidFunction found = of_device ? First().pfnGetDeviceProcAddr(newest_device, name) : nullptr;
  return found != nullptr ? found : First().pfnGetInstanceProcAddr(instance, name);
}
