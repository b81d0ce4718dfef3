#include "cuda/calls.h"

#include <cstring>

namespace gpu_tracer::cuda {
namespace {

constexpr Call kernel(std::string_view name, Offset stream) {
  return {name, Launches::kKernel, Activity::kSubmit, stream};
}
// A copy or a fill that does not involve the host, or whose call does not say whether it does.
constexpr Call copy(std::string_view name, Offset stream = kAbsent) {
  return {name, Launches::kCopy, Activity::kSubmit, stream};
}
// The same, with its size in one parameter.
constexpr Call linearCopy(std::string_view name, Offset bytes, Offset stream = kAbsent) {
  return {name, Launches::kCopy, Activity::kSubmit, stream, bytes};
}
constexpr Call unrecorded(std::string_view name, Offset stream) {
  return {name, Launches::kUnrecorded, Activity::kSubmit, stream};
}
constexpr Call upload(std::string_view name, Offset bytes, Offset stream = kAbsent) {
  return {name, Launches::kCopy, Activity::kUpload, stream, bytes};
}
constexpr Call readback(std::string_view name, Offset bytes, Offset stream = kAbsent) {
  return {name, Launches::kCopy, Activity::kReadback, stream, bytes};
}
constexpr Call allocation(std::string_view name, Offset bytes = kAbsent) {
  return {name, Launches::kNothing, Activity::kAllocate, kAbsent, bytes};
}
constexpr Call contextEnd(std::string_view name) {
  return {name, Launches::kNothing, Activity::kAllocate, kAbsent, kAbsent, Effect::kMayEndContext};
}
constexpr Call wait(std::string_view name) { return {name, Launches::kNothing, Activity::kWait}; }
constexpr Call compilation(std::string_view name, Effect effect = Effect::kNone) {
  return {name, Launches::kNothing, Activity::kCompile, kAbsent, kAbsent, effect};
}
constexpr Call graphChange(std::string_view name, Effect effect) {
  return {name, Launches::kNothing, Activity::kOther, kAbsent, kAbsent, effect};
}

// test/cuda/headers.test.js checks each offset against NVIDIA's headers.
constexpr Call kCalls[] = {
    kernel("cuLaunchKernel", 40),
    kernel("cuLaunchKernelEx", kInLaunchConfig),
    kernel("cuLaunchCooperativeKernel", 40),
    kernel("cuLaunch", kAbsent),
    kernel("cuLaunchGrid", kAbsent),
    kernel("cuLaunchGridAsync", 16),
    {"cuGraphLaunch", Launches::kGraph, Activity::kSubmit, 8},

    upload("cuMemcpyHtoD_v2", 16),
    upload("cuMemcpyHtoDAsync_v2", 16, 24),
    upload("cuMemcpyHtoA_v2", 24),
    upload("cuMemcpyHtoAAsync_v2", 24, 32),
    readback("cuMemcpyDtoH_v2", 16),
    readback("cuMemcpyDtoHAsync_v2", 16, 24),
    readback("cuMemcpyAtoH_v2", 24),
    readback("cuMemcpyAtoHAsync_v2", 24, 32),
    linearCopy("cuMemcpy", 16),
    linearCopy("cuMemcpyAsync", 16, 24),
    linearCopy("cuMemcpyDtoD_v2", 16),
    linearCopy("cuMemcpyDtoDAsync_v2", 16, 24),
    copy("cuMemcpyDtoA_v2"),
    copy("cuMemcpyAtoD_v2"),
    copy("cuMemcpyAtoA_v2"),
    copy("cuMemcpy2D_v2"),
    copy("cuMemcpy2DUnaligned_v2"),
    copy("cuMemcpy2DAsync_v2", 8),
    copy("cuMemcpy3D_v2"),
    copy("cuMemcpy3DAsync_v2", 8),
    copy("cuMemcpyPeer"),
    copy("cuMemcpyPeerAsync", 40),
    copy("cuMemcpy3DPeer"),
    copy("cuMemcpy3DPeerAsync", 8),
    copy("cuMemcpyBatchAsync", 64),
    copy("cuMemcpyBatchAsync_v2", 56),
    copy("cuMemcpy3DBatchAsync", 32),
    copy("cuMemcpy3DBatchAsync_v2", 24),
    copy("cuMemcpyWithAttributesAsync", 32),
    copy("cuMemcpy3DWithAttributesAsync", 16),
    linearCopy("cuMemsetD8_v2", 16),
    linearCopy("cuMemsetD16_v2", 16),
    linearCopy("cuMemsetD32_v2", 16),
    copy("cuMemsetD2D8_v2"),
    copy("cuMemsetD2D16_v2"),
    copy("cuMemsetD2D32_v2"),
    linearCopy("cuMemsetD8Async", 16, 24),
    linearCopy("cuMemsetD16Async", 16, 24),
    linearCopy("cuMemsetD32Async", 16, 24),
    copy("cuMemsetD2D8Async", 40),
    copy("cuMemsetD2D16Async", 40),
    copy("cuMemsetD2D32Async", 40),

    unrecorded("cuMemPrefetchAsync", 24),
    unrecorded("cuMemPrefetchAsync_v2", 32),
    unrecorded("cuMemPrefetchBatchAsync", 56),
    unrecorded("cuMemDiscardAndPrefetchBatchAsync", 56),
    unrecorded("cuMemBatchDecompressAsync", 32),

    wait("cuCtxSynchronize"),
    wait("cuCtxSynchronize_v2"),
    wait("cuStreamSynchronize"),
    wait("cuEventSynchronize"),

    allocation("cuMemAlloc_v2", 8),
    allocation("cuMemAllocPitch_v2"),
    allocation("cuMemAllocManaged", 8),
    allocation("cuMemAllocAsync", 8),
    allocation("cuMemAllocFromPoolAsync", 8),
    allocation("cuMemAllocHost_v2", 8),
    allocation("cuMemHostAlloc", 8),
    allocation("cuMemHostRegister_v2", 8),
    allocation("cuMemCreate", 8),
    allocation("cuMemMap"),
    allocation("cuMemSetAccess"),
    allocation("cuMemUnmap"),
    allocation("cuMemRelease"),
    allocation("cuMemFree_v2"),
    allocation("cuMemFreeAsync"),
    allocation("cuMemFreeHost"),
    allocation("cuMemHostUnregister"),

    contextEnd("cuCtxDestroy_v2"),
    contextEnd("cuGreenCtxDestroy"),
    contextEnd("cuDevicePrimaryCtxRelease"),
    contextEnd("cuDevicePrimaryCtxRelease_v2"),
    contextEnd("cuDevicePrimaryCtxReset"),
    contextEnd("cuDevicePrimaryCtxReset_v2"),

    compilation("cuModuleLoad"),
    compilation("cuModuleLoadData"),
    compilation("cuModuleLoadDataEx"),
    compilation("cuModuleLoadFatBinary"),
    compilation("cuModuleGetFunction"),
    compilation("cuLibraryLoadData"),
    compilation("cuLibraryLoadFromFile"),
    compilation("cuLibraryGetModule"),
    compilation("cuLinkAddData_v2"),
    compilation("cuLinkAddFile_v2"),
    compilation("cuLinkComplete"),
    compilation("cuGraphInstantiate", Effect::kInstantiates),
    compilation("cuGraphInstantiate_v2", Effect::kInstantiates),
    compilation("cuGraphInstantiateWithFlags", Effect::kInstantiates),
    compilation("cuGraphInstantiateWithParams", Effect::kInstantiates),
    compilation("cuGraphExecUpdate_v2"),

    graphChange("cuGraphConditionalHandleCreate", Effect::kCreatesCondition),
    graphChange("cuGraphNodeSetEnabled", Effect::kSwitchesNode),
};

template <typename Value>
Value readAt(const void* structure, Offset offset) {
  Value value{};
  std::memcpy(&value, static_cast<const char*>(structure) + offset, sizeof value);
  return value;
}

}  // namespace

Handle Call::streamOf(const void* parameters) const {
  if (stream == kAbsent) return nullptr;
  if (stream != kInLaunchConfig) return readAt<Handle>(parameters, stream);
  return readAt<Handle>(readAt<const void*>(parameters, 0), kStreamInLaunchConfig);
}

uint64_t Call::bytesOf(const void* parameters) const {
  return bytes == kAbsent || activity == Activity::kSubmit ? 0 : readAt<uint64_t>(parameters, bytes);
}

bool Call::surelyHasRecord(const void* parameters) const {
  if (launches != Launches::kCopy) return launches == Launches::kKernel;
  return bytes != kAbsent && readAt<uint64_t>(parameters, bytes) != 0;
}

Handle handleAt(const void* parameters, size_t index) {
  return readAt<Handle>(parameters, static_cast<Offset>(index * sizeof(Handle)));
}

const Call* findCall(std::string_view name) {
  name = name.substr(0, name.rfind("_pt"));
  for (const Call& call : kCalls) {
    if (call.name == name) return &call;
  }
  return nullptr;
}

bool usesPerThreadStream(std::string_view name) { return name.rfind("_pt") != std::string_view::npos; }

std::string_view plainName(std::string_view name) { return name.substr(0, name.find('_')); }

}  // namespace gpu_tracer::cuda
