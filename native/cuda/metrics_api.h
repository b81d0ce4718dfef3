// What the addon sees of the sampler of a GPU's hardware counters. As in session/addon_api.h, only plain data
// and virtual calls cross. Both sides are always of one installation.
//
//   sampler = gpuTracerNewMetricSampler();
//   sampler->open(gpu);
//   sampler->add(name);                 // for each metric
//   sampler->start(intervalNs);
//   sampler->read(numbers, count);      // about ten times a second

#pragma once

#include <cstddef>
#include <cstdint>

namespace gpu_tracer::api {

struct SampledGpu {
  // How many GPUs CUDA shows.
  uint32_t count;
  const char* name;
  const char* uuid;
  // The most that its memory can move in a second, or 0.
  double peakBytes;
};

// It is for a process of its own, whose end frees it and gives the counters back. One thread.
//
// A method that returns a text returns why it failed and what to do, or an empty one. Every text and list is
// valid until the next call.
class MetricSampler {
 public:
  virtual const char* open(uint32_t ordinal, SampledGpu& gpu) = 0;
  // Returns whether the GPU has a metric of this name, and can count it together with those added before.
  virtual bool add(const char* name) = 0;
  virtual const char* start(uint64_t intervalNs) = 0;
  // Gives the samples since the last call: for each its start on the host's clock, its duration, and the
  // value of each metric. Samples are missing where the caller was too slow.
  virtual const char* read(const double*& numbers, size_t& count) = 0;

 protected:
  ~MetricSampler() = default;
};

using NewMetricSampler = MetricSampler* (*)();
constexpr const char* kNewMetricSamplerSymbol = "gpuTracerNewMetricSampler";

}  // namespace gpu_tracer::api
