#include "vulkan/layer/hooks/unknown_commands.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "vulkan/layer/zones/command_buffer.h"

#ifdef _MSC_VER
#define GPU_TRACER_NOINLINE __declspec(noinline)
#else
#define GPU_TRACER_NOINLINE __attribute__((noinline))
#endif

namespace gpu_tracer::layer {
namespace {

// The name of each slot's command. Guarded by handleMapMutex().
std::vector<std::string>& slotNames() {
  static auto& names = *new std::vector<std::string>;
  return names;
}

constexpr uint64_t kProbeAnswer = 12345678987;

// Checks that a hook passes arguments on. It takes more of them than any system passes in registers, and
// returns them as the digits of one number.
uint64_t VKAPI_CALL probe(VkCommandBuffer /*handle*/, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                          uint64_t e, uint64_t f, uint64_t g, uint64_t h, uint64_t i, uint64_t j,
                          uint64_t k) {
  uint64_t number = 0;
  for (const uint64_t digit : {a, b, c, d, e, f, g, h, i, j, k}) number = 10 * number + digit;
  return number;
}

// Notes that the command is being recorded, and returns the next layer's function. If it were inlined, its
// variables could keep the hook from ending in a jump.
GPU_TRACER_NOINLINE PFN_vkVoidFunction beforeCommand(VkCommandBuffer handle, size_t slot) {
  if (handle == VK_NULL_HANDLE) return toVoidFunction(probe);
  LayerDevice& device = deviceOf(handle);
  if (CommandBuffer* buffer = commandBuffers.find(handle)) buffer->unknownCommand();
  if (device.traced->detail() >= Detail::kBarrier && device.unknownCommands.isFirstUse(slot)) {
    std::unique_lock lock(handleMapMutex());
    const std::string name = slotNames()[slot];
    lock.unlock();
    device.traced->warn(
        "The program records " + name +
        ", which is newer than this release of gpu-tracer. It has no zone of its own, and its "
        "time counts only towards the submissions and labels around it. Upgrade gpu-tracer.");
  }
  return device.unknownCommands.next(slot);
}

// The command's parameters are not known. So the hook declares one for each register that may hold an
// argument, and ends by jumping to the next layer, which finds any others on the stack where the caller put
// them. C++ cannot demand that jump, so passesArgumentsOn() checks that the compiler made one.
template <size_t Slot, typename... Registers>
uint64_t VKAPI_CALL passOn(VkCommandBuffer handle, Registers... registers) {
  const PFN_vkVoidFunction next = beforeCommand(handle, Slot);
  return reinterpret_cast<uint64_t(VKAPI_PTR*)(VkCommandBuffer, Registers...)>(next)(handle, registers...);
}

template <size_t... Slots>
std::array<PFN_vkVoidFunction, sizeof...(Slots)> makeHooks(std::index_sequence<Slots...> /*slots*/) {
  using I = uint64_t;
#if defined(_WIN32) && !defined(_M_ARM64)
  // This convention would lose a float argument. In all of vk.xml only vkCmdSet commands take one, and those
  // get no hook.
  return {toVoidFunction(&passOn<Slots, I, I, I>)...};
#else
  using F = double;
#if defined(__x86_64__)
  return {toVoidFunction(&passOn<Slots, I, I, I, I, I, F, F, F, F, F, F, F, F>)...};
#else
  return {toVoidFunction(&passOn<Slots, I, I, I, I, I, I, I, F, F, F, F, F, F, F, F>)...};
#endif
#endif
}

bool passesArgumentsOn(PFN_vkVoidFunction hook) {
  // Volatile, so that the compiler makes the call as any program would.
  const volatile auto call = reinterpret_cast<decltype(&probe)>(hook);
  return call(VK_NULL_HANDLE, 1, 2, 3, 4, 5, 6, 7, 8, 9, 8, 7) == kProbeAnswer;
}

}  // namespace

bool mayBeUnknownWork(std::string_view name) {
  const auto startsWith = [name](std::string_view prefix) { return name.substr(0, prefix.size()) == prefix; };
  const bool setsState = startsWith("vkCmdSet") || startsWith("vkCmdBind") || startsWith("vkCmdPush");
  return startsWith("vkCmd") && !setsState && !isInCommandTable(name);
}

PFN_vkVoidFunction UnknownCommands::hook(std::string_view name, PFN_vkVoidFunction next) {
  static const auto hooks = makeHooks(std::make_index_sequence<kMaxCommands>());
  const std::lock_guard lock(handleMapMutex());
  std::vector<std::string>& names = slotNames();
  const auto slot = static_cast<size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  if (slot == kMaxCommands || !passesArgumentsOn(hooks[slot])) return nullptr;
  if (slot == names.size()) names.emplace_back(name);
  next_[slot] = next;
  return hooks[slot];
}

}  // namespace gpu_tracer::layer
