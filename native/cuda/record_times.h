#pragma once

#include <array>
#include <cstdint>

namespace gpu_tracer::cuda {

// Where one kind of CUPTI's records has its times. test/cuda/stand-in/layout_check.cc checks the table.
struct RecordTimes {
  uint32_t kind;
  // 0 stands for none. An older version of the record may end before one.
  std::array<uint8_t, 3> offsets;
};

// The kinds that tracing profilers ask for.
constexpr RecordTimes kRecordTimes[] = {
    {1, {16, 24}},       // A copy.
    {2, {16, 24}},       // A fill.
    {4, {8, 16}},        // A call of the driver.
    {5, {8, 16}},        // A call of the runtime.
    {8, {}},             // A device.
    {9, {}},             // A context.
    {10, {16, 24, 32}},  // A kernel.
    {11, {}},            // A name.
    {12, {8}},           // An NVTX marker.
    {13, {}},            // Its data.
    {17, {24, 32}},      // CUPTI's overhead.
    {22, {16, 24}},      // A copy between GPUs.
    {25, {16, 24}},      // A counter of unified memory.
    {28, {}},            // An attribute of a device.
    {36, {40}},          // An event.
    {37, {}},            // A stream.
    {38, {8, 16}},       // A synchronization.
    {39, {}},            // An external correlation.
    {49, {32}},          // An allocation.
    {51, {8, 16}},       // A whole graph.
};

// Null for any other kind.
constexpr const RecordTimes* timesOfKind(uint32_t kind) {
  for (const RecordTimes& each : kRecordTimes) {
    if (each.kind == kind) return &each;
  }
  return nullptr;
}

}  // namespace gpu_tracer::cuda
