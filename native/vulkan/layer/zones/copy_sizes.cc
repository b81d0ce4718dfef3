#include "vulkan/layer/zones/copy_sizes.h"

#include <cstring>

#include "vulkan/layer/zones/texel_blocks.h"

namespace gpu_tracer::layer {
namespace {

// The table of commands passes every pointer and handle as a number.
template <typename Pointer>
Pointer as(uint64_t argument) {
  Pointer pointer{};
  std::memcpy(static_cast<void*>(&pointer), &argument, sizeof argument);
  return pointer;
}

template <typename Handle>
bool isStaging(DeviceMemory& memory, Handle handle) {
  const DeviceMemory::Buffer* buffer = memory.buffers.find(handle);
  return buffer != nullptr && buffer->isStaging;
}

Activity directionOf(bool fromHost, bool toHost) {
  if (fromHost == toHost) return Activity::kOther;
  return fromHost ? Activity::kUpload : Activity::kReadback;
}

template <typename Handle, typename Region>
CopySize betweenBuffers(DeviceMemory& memory, Handle from, Handle to, uint64_t count, const Region* regions) {
  CopySize size{0, directionOf(isStaging(memory, from), isStaging(memory, to))};
  for (uint64_t i = 0; i < count; i++) size.bytes += regions[i].size;
  return size;
}

// Returns 0 if the size of any region is not known.
template <typename Handle, typename Region>
uint64_t imageBytes(DeviceMemory& memory, Handle image, uint64_t count, const Region* regions,
                    VkImageSubresourceLayers Region::* layers, VkExtent3D Region::* extent) {
  const VkFormat* format = memory.imageFormats.find(image);
  uint64_t total = 0;
  for (uint64_t i = 0; format != nullptr && i < count; i++) {
    const uint64_t bytes = bytesOfRegion(*format, regions[i].*layers, regions[i].*extent);
    if (bytes == 0) return 0;
    total += bytes;
  }
  return total;
}

template <typename BufferHandle, typename ImageHandle, typename Region>
CopySize bufferAndImage(DeviceMemory& memory, BufferHandle buffer, ImageHandle image, Activity ifStaging,
                        uint64_t count, const Region* regions) {
  return {imageBytes(memory, image, count, regions, &Region::imageSubresource, &Region::imageExtent),
          isStaging(memory, buffer) ? ifStaging : Activity::kOther};
}

template <typename Handle, typename Region>
CopySize betweenImages(DeviceMemory& memory, Handle from, uint64_t count, const Region* regions) {
  return {imageBytes(memory, from, count, regions, &Region::srcSubresource, &Region::extent)};
}

CopySize fill(DeviceMemory& memory, uint64_t handle, VkDeviceSize offset, VkDeviceSize size) {
  if (size != VK_WHOLE_SIZE) return {size};
  const DeviceMemory::Buffer* buffer = memory.buffers.find(handle);
  // It fills whole words of four bytes.
  return {buffer != nullptr && buffer->size > offset ? (buffer->size - offset) / 4 * 4 : 0};
}

}  // namespace

CopySize sizeOfCopy(DeviceMemory& memory, HookedCommand command, const uint64_t* arguments) {
  const uint64_t* const a = arguments;
  // The first argument is a handle or a pointer. If it is null, the driver must be the one to complain.
  if (a[0] == 0) return {};
  switch (command) {
    case HookedCommand::kvkCmdCopyBuffer:
      return betweenBuffers(memory, a[0], a[1], a[2], as<const VkBufferCopy*>(a[3]));
    case HookedCommand::kvkCmdCopyBufferToImage:
      return bufferAndImage(memory, a[0], a[1], Activity::kUpload, a[3], as<const VkBufferImageCopy*>(a[4]));
    case HookedCommand::kvkCmdCopyImageToBuffer:
      return bufferAndImage(memory, a[2], a[0], Activity::kReadback, a[3],
                            as<const VkBufferImageCopy*>(a[4]));
    case HookedCommand::kvkCmdCopyImage:
      return betweenImages(memory, a[0], a[4], as<const VkImageCopy*>(a[5]));
    case HookedCommand::kvkCmdFillBuffer:
      return fill(memory, a[0], a[1], a[2]);
    case HookedCommand::kvkCmdUpdateBuffer:
      return {a[2], Activity::kUpload};
    case HookedCommand::kvkCmdCopyBuffer2:
    case HookedCommand::kvkCmdCopyBuffer2KHR: {
      const auto& info = *as<const VkCopyBufferInfo2*>(a[0]);
      return betweenBuffers(memory, info.srcBuffer, info.dstBuffer, info.regionCount, info.pRegions);
    }
    case HookedCommand::kvkCmdCopyBufferToImage2:
    case HookedCommand::kvkCmdCopyBufferToImage2KHR: {
      const auto& info = *as<const VkCopyBufferToImageInfo2*>(a[0]);
      return bufferAndImage(memory, info.srcBuffer, info.dstImage, Activity::kUpload, info.regionCount,
                            info.pRegions);
    }
    case HookedCommand::kvkCmdCopyImageToBuffer2:
    case HookedCommand::kvkCmdCopyImageToBuffer2KHR: {
      const auto& info = *as<const VkCopyImageToBufferInfo2*>(a[0]);
      return bufferAndImage(memory, info.dstBuffer, info.srcImage, Activity::kReadback, info.regionCount,
                            info.pRegions);
    }
    case HookedCommand::kvkCmdCopyImage2:
    case HookedCommand::kvkCmdCopyImage2KHR: {
      const auto& info = *as<const VkCopyImageInfo2*>(a[0]);
      return betweenImages(memory, info.srcImage, info.regionCount, info.pRegions);
    }
    default:
      return {};
  }
}

}  // namespace gpu_tracer::layer
