// A ray tracer for real drivers: ray_client SIDE FRAMES
// Each frame builds a scene of one triangle, and traces SIDE x SIDE rays through it. It prints how many hit.
// The frame is recorded once, for simultaneous use, and all are submitted before the first is waited for.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "gpu.h"
#include "rchit.spv.h"
#include "rgen.spv.h"
#include "rmiss.spv.h"

namespace client {
namespace {

// Looks up a command, and calls it.
#define CALL(name, ...) reinterpret_cast<PFN_vk##name>(gpu_.LookUp("vk" #name))(__VA_ARGS__)

// Every alignment that a driver may ask for divides this.
constexpr VkDeviceSize kAlignment = 256;
constexpr VkDeviceSize kPartBytes = 256 * kAlignment;
constexpr uint32_t kStages = 3;
constexpr uint32_t kHandleBytes = 32;

// One buffer holds everything, each in a part of its own.
enum Part : uint8_t { kResult, kVertices, kInstance, kScratch, kBottom, kTop, kTable, kParts };

template <typename Struct>
Struct Empty(VkStructureType type, void* next = nullptr) {
  Struct result{};
  result.sType = type;
  result.pNext = next;
  return result;
}

Gpu OpenGpu() {
  auto address =
      Empty<VkPhysicalDeviceVulkan12Features>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  auto structures = Empty<VkPhysicalDeviceAccelerationStructureFeaturesKHR>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &address);
  auto pipelines = Empty<VkPhysicalDeviceRayTracingPipelineFeaturesKHR>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, &structures);
  address.bufferDeviceAddress = structures.accelerationStructure = pipelines.rayTracingPipeline = VK_TRUE;
  return Gpu(
      1, &pipelines,
      {"VK_KHR_acceleration_structure", "VK_KHR_ray_tracing_pipeline", "VK_KHR_deferred_host_operations"});
}

// It destroys nothing: the program ends with its device open.
class RayTracer {
 public:
  explicit RayTracer(Gpu& gpu) : gpu_(gpu), device_(gpu.device) {
    CreateBuffer();
    bottom_ = CreateStructure(kBottom, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR);
    top_ = CreateStructure(kTop, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR);
    WriteScene();
    CreateDescriptors();
    CreatePipeline();
  }

  uint32_t Run(uint32_t side, long frames) {
    RecordFrame(side);
    for (long i = 0; i < frames; ++i) gpu_.Submit(0, commands_, VK_NULL_HANDLE);
    Check(gpu_.DeviceWaitIdle(device_));
    uint32_t hits = 0;
    std::memcpy(&hits, Mapped(kResult), sizeof hits);
    return hits;
  }

 private:
  uint8_t* Mapped(Part part) const { return static_cast<uint8_t*>(mapped_) + part * kPartBytes; }
  VkDeviceAddress Address(Part part) const { return address_ + part * kPartBytes; }

  void CreateBuffer() {
    auto info = Empty<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = kParts * kPartBytes;
    info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                 VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                 VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
    Check(CALL(CreateBuffer, device_, &info, nullptr, &buffer_));
    VkMemoryRequirements needs{};
    CALL(GetBufferMemoryRequirements, device_, buffer_, &needs);
    VkPhysicalDeviceMemoryProperties offered{};
    CALL(GetPhysicalDeviceMemoryProperties, gpu_.physical, &offered);
    uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (offered.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0)
      ++type;
    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    Check(CALL(AllocateMemory, device_, &allocation, nullptr, &memory));
    Check(CALL(BindBufferMemory, device_, buffer_, memory, 0));
    Check(CALL(MapMemory, device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped_));
    std::memset(mapped_, 0, info.size);
    const VkBufferDeviceAddressInfo address{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr, buffer_};
    address_ = CALL(GetBufferDeviceAddress, device_, &address);
  }

  VkAccelerationStructureKHR CreateStructure(Part part, VkAccelerationStructureTypeKHR type) {
    const VkAccelerationStructureCreateInfoKHR info{VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                                                    nullptr,
                                                    0,
                                                    buffer_,
                                                    part * kPartBytes,
                                                    kPartBytes,
                                                    type,
                                                    0};
    VkAccelerationStructureKHR structure = VK_NULL_HANDLE;
    Check(CALL(CreateAccelerationStructureKHR, device_, &info, nullptr, &structure));
    return structure;
  }

  void WriteScene() {
    const float vertices[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    std::memcpy(Mapped(kVertices), vertices, sizeof vertices);
    const VkAccelerationStructureDeviceAddressInfoKHR info{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, nullptr, bottom_};
    VkAccelerationStructureInstanceKHR instance{};
    for (int i = 0; i < 3; ++i) instance.transform.matrix[i][i] = 1;
    instance.mask = 0xff;
    instance.accelerationStructureReference = CALL(GetAccelerationStructureDeviceAddressKHR, device_, &info);
    std::memcpy(Mapped(kInstance), &instance, sizeof instance);
  }

  void CreateDescriptors() {
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, sizes[0].type, 1, VK_SHADER_STAGE_RAYGEN_BIT_KHR, nullptr},
        {1, sizes[1].type, 1, VK_SHADER_STAGE_RAYGEN_BIT_KHR, nullptr}};
    const VkDescriptorSetLayoutCreateInfo set_info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                   nullptr, 0, 2, bindings};
    VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
    Check(CALL(CreateDescriptorSetLayout, device_, &set_info, nullptr, &set_layout));
    const VkPipelineLayoutCreateInfo layout_info{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 0, nullptr};
    Check(CALL(CreatePipelineLayout, device_, &layout_info, nullptr, &layout_));
    const VkDescriptorPoolCreateInfo pool_info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, 2, sizes};
    VkDescriptorPool pool = VK_NULL_HANDLE;
    Check(CALL(CreateDescriptorPool, device_, &pool_info, nullptr, &pool));
    const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                                 pool, 1, &set_layout};
    Check(CALL(AllocateDescriptorSets, device_, &allocation, &set_));

    const VkWriteDescriptorSetAccelerationStructureKHR scene{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR, nullptr, 1, &top_};
    const VkDescriptorBufferInfo result{buffer_, kResult * kPartBytes, sizeof(uint32_t)};
    constexpr VkStructureType kWrite = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    const VkWriteDescriptorSet writes[] = {
        {kWrite, &scene, set_, 0, 0, 1, sizes[0].type, nullptr, nullptr, nullptr},
        {kWrite, nullptr, set_, 1, 0, 1, sizes[1].type, nullptr, &result, nullptr}};
    CALL(UpdateDescriptorSets, device_, 2, writes, 0, nullptr);
  }

  template <size_t kWords>
  VkPipelineShaderStageCreateInfo Stage(VkShaderStageFlagBits stage, const uint32_t (&code)[kWords]) {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, sizeof code,
                                        code};
    VkShaderModule module = VK_NULL_HANDLE;
    Check(gpu_.CreateShaderModule(device_, &info, nullptr, &module));
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, module, "main", nullptr};
  }

  void CreatePipeline() {
    const VkPipelineShaderStageCreateInfo stages[kStages] = {
        Stage(VK_SHADER_STAGE_RAYGEN_BIT_KHR, kRGEN), Stage(VK_SHADER_STAGE_MISS_BIT_KHR, kRMISS),
        Stage(VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, kRCHIT)};
    constexpr VkStructureType kGroup = VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR;
    constexpr uint32_t kNone = VK_SHADER_UNUSED_KHR;
    const VkRayTracingShaderGroupCreateInfoKHR groups[kStages] = {
        {kGroup, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 0, kNone, kNone, kNone, nullptr},
        {kGroup, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR, 1, kNone, kNone, kNone, nullptr},
        {kGroup, nullptr, VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR, kNone, 2, kNone, kNone,
         nullptr}};
    auto info =
        Empty<VkRayTracingPipelineCreateInfoKHR>(VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR);
    info.stageCount = info.groupCount = kStages;
    info.pStages = stages;
    info.pGroups = groups;
    info.maxPipelineRayRecursionDepth = 1;
    info.layout = layout_;
    Check(CALL(CreateRayTracingPipelinesKHR, device_, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, nullptr,
               &pipeline_));
    gpu_.NamePipeline(pipeline_, "primary rays");
    for (uint32_t i = 0; i < kStages; ++i) {
      Check(CALL(GetRayTracingShaderGroupHandlesKHR, device_, pipeline_, i, 1, kHandleBytes,
                 Mapped(kTable) + i * kAlignment));
    }
  }

  void Barrier() {
    constexpr VkAccessFlags kAny = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAny, kAny};
    gpu_.CmdPipelineBarrier(commands_, kAll, kAll | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                            nullptr);
  }

  void Build(VkAccelerationStructureKHR structure, const VkAccelerationStructureGeometryKHR& geometry) {
    auto info = Empty<VkAccelerationStructureBuildGeometryInfoKHR>(
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR);
    info.type = structure == top_ ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                                  : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR;
    info.dstAccelerationStructure = structure;
    info.geometryCount = 1;
    info.pGeometries = &geometry;
    info.scratchData.deviceAddress = Address(kScratch);
    const VkAccelerationStructureBuildRangeInfoKHR range{1, 0, 0, 0};
    const auto* ranges = &range;
    CALL(CmdBuildAccelerationStructuresKHR, commands_, 1, &info, &ranges);
    Barrier();
  }

  void RecordFrame(uint32_t side) {
    commands_ = gpu_.Begin(gpu_.CreatePool(), VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                           VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
    auto geometry =
        Empty<VkAccelerationStructureGeometryKHR>(VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR);
    geometry.geometry.triangles = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                                   nullptr,
                                   VK_FORMAT_R32G32B32_SFLOAT,
                                   {Address(kVertices)},
                                   3 * sizeof(float),
                                   2,
                                   VK_INDEX_TYPE_NONE_KHR,
                                   {},
                                   {}};
    Build(bottom_, geometry);
    geometry.geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR;
    geometry.geometry.instances = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
                                   nullptr,
                                   VK_FALSE,
                                   {Address(kInstance)}};
    Build(top_, geometry);

    constexpr VkPipelineBindPoint kPoint = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
    gpu_.CmdBindPipeline(commands_, kPoint, pipeline_);
    CALL(CmdBindDescriptorSets, commands_, kPoint, layout_, 0, 1, &set_, 0, nullptr);
    VkStridedDeviceAddressRegionKHR tables[kStages + 1] = {};
    for (uint32_t i = 0; i < kStages; ++i)
      tables[i] = {Address(kTable) + i * kAlignment, kHandleBytes, kHandleBytes};
    CALL(CmdTraceRaysKHR, commands_, &tables[0], &tables[1], &tables[2], &tables[3], side, side, 1);
    Barrier();
    Check(gpu_.EndCommandBuffer(commands_));
  }

  Gpu& gpu_;
  VkDevice device_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  void* mapped_ = nullptr;
  VkDeviceAddress address_ = 0;
  VkAccelerationStructureKHR bottom_ = VK_NULL_HANDLE;
  VkAccelerationStructureKHR top_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

}  // namespace
}  // namespace client

int main(int argc, char** argv) {
  if (argc != 3) {
    (void)std::fputs("usage: ray_client SIDE FRAMES\n", stderr);
    return 2;
  }
  client::Gpu gpu = client::OpenGpu();
  const auto side = static_cast<uint32_t>(std::strtoul(argv[1], nullptr, 10));
  std::printf("%u hits\n", client::RayTracer(gpu).Run(side, std::strtol(argv[2], nullptr, 10)));
  std::exit(0);
}
