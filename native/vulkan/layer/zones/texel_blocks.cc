#include "vulkan/layer/zones/texel_blocks.h"

#include <algorithm>
#include <iterator>

namespace gpu_tracer::layer {
namespace {

// The block of each format after the entry before, up to and including `last`. For a format with both depth
// and stencil, `bytes` counts only the depth.
struct Block {
  VkFormat last;
  uint8_t bytes;
  uint8_t width;
  uint8_t height;
};

constexpr Block kBlocks[] = {
    {VK_FORMAT_UNDEFINED, 0, 1, 1},
    {VK_FORMAT_R4G4_UNORM_PACK8, 1, 1, 1},
    {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2, 1, 1},
    {VK_FORMAT_R8_SRGB, 1, 1, 1},
    {VK_FORMAT_R8G8_SRGB, 2, 1, 1},
    {VK_FORMAT_B8G8R8_SRGB, 3, 1, 1},
    {VK_FORMAT_A2B10G10R10_SINT_PACK32, 4, 1, 1},
    {VK_FORMAT_R16_SFLOAT, 2, 1, 1},
    {VK_FORMAT_R16G16_SFLOAT, 4, 1, 1},
    {VK_FORMAT_R16G16B16_SFLOAT, 6, 1, 1},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 8, 1, 1},
    {VK_FORMAT_R32_SFLOAT, 4, 1, 1},
    {VK_FORMAT_R32G32_SFLOAT, 8, 1, 1},
    {VK_FORMAT_R32G32B32_SFLOAT, 12, 1, 1},
    {VK_FORMAT_R32G32B32A32_SFLOAT, 16, 1, 1},
    {VK_FORMAT_R64_SFLOAT, 8, 1, 1},
    {VK_FORMAT_R64G64_SFLOAT, 16, 1, 1},
    {VK_FORMAT_R64G64B64_SFLOAT, 24, 1, 1},
    {VK_FORMAT_R64G64B64A64_SFLOAT, 32, 1, 1},
    {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 4, 1, 1},
    {VK_FORMAT_D16_UNORM, 2, 1, 1},
    {VK_FORMAT_D32_SFLOAT, 4, 1, 1},
    {VK_FORMAT_S8_UINT, 1, 1, 1},
    {VK_FORMAT_D16_UNORM_S8_UINT, 2, 1, 1},
    {VK_FORMAT_D32_SFLOAT_S8_UINT, 4, 1, 1},
    {VK_FORMAT_BC1_RGBA_SRGB_BLOCK, 8, 4, 4},
    {VK_FORMAT_BC3_SRGB_BLOCK, 16, 4, 4},
    {VK_FORMAT_BC4_SNORM_BLOCK, 8, 4, 4},
    {VK_FORMAT_BC7_SRGB_BLOCK, 16, 4, 4},
    {VK_FORMAT_ETC2_R8G8B8A1_SRGB_BLOCK, 8, 4, 4},
    {VK_FORMAT_ETC2_R8G8B8A8_SRGB_BLOCK, 16, 4, 4},
    {VK_FORMAT_EAC_R11_SNORM_BLOCK, 8, 4, 4},
    {VK_FORMAT_EAC_R11G11_SNORM_BLOCK, 16, 4, 4},
    {VK_FORMAT_ASTC_4x4_SRGB_BLOCK, 16, 4, 4},
    {VK_FORMAT_ASTC_5x4_SRGB_BLOCK, 16, 5, 4},
    {VK_FORMAT_ASTC_5x5_SRGB_BLOCK, 16, 5, 5},
    {VK_FORMAT_ASTC_6x5_SRGB_BLOCK, 16, 6, 5},
    {VK_FORMAT_ASTC_6x6_SRGB_BLOCK, 16, 6, 6},
    {VK_FORMAT_ASTC_8x5_SRGB_BLOCK, 16, 8, 5},
    {VK_FORMAT_ASTC_8x6_SRGB_BLOCK, 16, 8, 6},
    {VK_FORMAT_ASTC_8x8_SRGB_BLOCK, 16, 8, 8},
    {VK_FORMAT_ASTC_10x5_SRGB_BLOCK, 16, 10, 5},
    {VK_FORMAT_ASTC_10x6_SRGB_BLOCK, 16, 10, 6},
    {VK_FORMAT_ASTC_10x8_SRGB_BLOCK, 16, 10, 8},
    {VK_FORMAT_ASTC_10x10_SRGB_BLOCK, 16, 10, 10},
    {VK_FORMAT_ASTC_12x10_SRGB_BLOCK, 16, 12, 10},
    {VK_FORMAT_ASTC_12x12_SRGB_BLOCK, 16, 12, 12},
};

}  // namespace

uint64_t bytesOfRegion(VkFormat format, const VkImageSubresourceLayers& layers, const VkExtent3D& extent) {
  const Block* block = std::find_if(std::begin(kBlocks), std::end(kBlocks),
                                    [format](const Block& each) { return format <= each.last; });
  if (block == std::end(kBlocks) || layers.layerCount == VK_REMAINING_ARRAY_LAYERS) return 0;
  const bool hasStencil = (layers.aspectMask & VK_IMAGE_ASPECT_STENCIL_BIT) != 0;
  const bool hasMore = layers.aspectMask != VK_IMAGE_ASPECT_STENCIL_BIT;
  const uint64_t bytes = (hasStencil ? 1 : 0) + (hasMore ? block->bytes : 0);
  const uint64_t columns = (uint64_t{extent.width} + block->width - 1) / block->width;
  const uint64_t rows = (uint64_t{extent.height} + block->height - 1) / block->height;
  // A copy between a 2D array and a 3D image counts the same slices in both members.
  return bytes * columns * rows * std::max(extent.depth, layers.layerCount);
}

}  // namespace gpu_tracer::layer
