// The part of NVTX's interface for tools that the tracer uses. test/cuda/stand-in/layout_check.cc and the
// tests of ranges check it against NVIDIA's headers.

#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu_tracer::cuda::nvtx {

// What a push and a pop return when no tool is attached.
constexpr int kNoTracking = -2;

enum class MessageType : int32_t { kAscii = 1, kWide, kRegistered };

struct EventAttributes {
  uint16_t version;
  uint16_t size;
  uint32_t categoryAndColor[3];
  uint64_t payload[2];
  MessageType messageType;
  const void* message;
};

constexpr uint32_t kCallbacksTable = 1;

// Each entry points to where NVTX keeps one of its functions.
using FunctionTable = void (***)();

enum class Module : uint32_t { kCore = 1, kDomains = 5 };

struct CallbacksTable {
  size_t size;
  int (*getFunctionTable)(Module module, FunctionTable* table, unsigned* count);
};

// The places in the table of Module::kCore.
enum CoreFunction : uint8_t { kStartEx = 4, kStartA, kStartW, kEnd, kPushEx, kPushA, kPushW, kPop };

// The places in the table of Module::kDomains.
enum DomainFunction : uint8_t {
  kDomainStartEx = 2,
  kDomainEnd,
  kDomainPushEx,
  kDomainPop,
  kRegisterStringA = 10,
  kRegisterStringW,
  kCreateDomainA,
  kCreateDomainW,
};

}  // namespace gpu_tracer::cuda::nvtx
