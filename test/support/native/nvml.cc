// A stand-in for NVIDIA's management library, after its manual. The folder that NVML_STAND_IN names has one
// for each GPU, named by its UUID or its PCI address, with a file for each value. A file holds a number,
// "error CODE" or "hang"; where there is none, the value is not supported.
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <thread>

namespace {

enum Result {
  kSuccess = 0,
  kUninitialized = 1,
  kInvalidArgument = 2,
  kNotSupported = 3,
  kNotFound = 6,
  kGpuIsLost = 15,
  kLibraryMismatch = 18,
  kVersionMismatch = 25
};
using Gpu = const std::string*;

struct Utilization {
  unsigned gpu, memory;
};
struct Memory2 {
  unsigned version;
  uint64_t total, reserved, free, used;
};
struct Temperature {
  unsigned version;
  int sensor, celsius;
};
struct FieldValue {
  unsigned field, scope;
  int64_t timestamp, latency;
  int type, result;
  uint64_t value;
};

bool initialized = false;

std::string Root() {
  const char* root = std::getenv("NVML_STAND_IN");
  return root != nullptr ? root : "";
}

template <typename T>
int Read(const std::string& folder, const char* name, T* out) {
  std::ifstream file(folder + "/" + name);
  std::string word;
  if (!(file >> word)) return kNotSupported;
  if (word == "hang") std::this_thread::sleep_for(std::chrono::hours(1));
  if (int code = 0; word == "error" && file >> code) return code;
  *out = static_cast<T>(std::stoull(word));
  return kSuccess;
}

int Find(const char* name, Gpu* out) {
  static auto& folders = *new std::set<std::string>;
  if (!initialized) return kUninitialized;
  if (!std::filesystem::is_directory(Root() + "/" + name)) return kNotFound;
  *out = &*folders.insert(Root() + "/" + name).first;
  return kSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA chose these names.
extern "C" {

int nvmlInit_v2() {
  int unused = 0;
  const int result = Read(Root(), "init", &unused);
  initialized = result == kNotSupported;
  return initialized ? kSuccess : result;
}

const char* nvmlErrorString(int result) {
  if (result == kNotFound) return "Not Found";
  if (result == kLibraryMismatch) return "Driver/library version mismatch";
  return result == kGpuIsLost ? "GPU is lost" : "Unknown Error";
}

int nvmlDeviceGetHandleByUUID(const char* uuid, Gpu* out) { return Find(uuid, out); }
int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Gpu* out) { return Find(address, out); }

int nvmlDeviceGetUtilizationRates(Gpu gpu, Utilization* out) {
  out->memory = 1;
  return Read(*gpu, "percentBusy", &out->gpu);
}

int nvmlDeviceGetMemoryInfo_v2(Gpu gpu, Memory2* out) {
  if (out->version != 0x02000028) return kVersionMismatch;
  *out = {out->version, 1, 2, 3, 0};
  return Read(*gpu, "bytesUsed", &out->used);
}

int nvmlDeviceGetTemperature(Gpu gpu, int sensor, unsigned* out) {
  return sensor == 0 ? Read(*gpu, "celsius", out) : kInvalidArgument;
}

int nvmlDeviceGetTemperatureV(Gpu gpu, Temperature* out) {
  if (out->version != 0x0100000c) return kVersionMismatch;
  return out->sensor == 0 ? Read(*gpu, "celsiusV", &out->celsius) : kInvalidArgument;
}

int nvmlDeviceGetFieldValues(Gpu gpu, int count, FieldValue* values) {
  for (FieldValue* each = values; each != values + count; ++each)
    each->result = each->field == 186 ? Read(*gpu, "instantMilliwatts", &each->value) : kInvalidArgument;
  return kSuccess;
}

int nvmlDeviceGetClockInfo(Gpu gpu, int domain, unsigned* out) {
  return Read(*gpu, domain == 0 ? "graphicsMhz" : domain == 2 ? "memoryMhz" : "otherMhz", out);
}

int nvmlDeviceGetPowerUsage(Gpu gpu, unsigned* out) { return Read(*gpu, "milliwatts", out); }
int nvmlDeviceGetTotalEnergyConsumption(Gpu gpu, uint64_t* out) { return Read(*gpu, "millijoules", out); }
int nvmlDeviceGetFanSpeed(Gpu gpu, unsigned* out) { return Read(*gpu, "percentFan", out); }
// Under its older name alone, as before driver 535.
int nvmlDeviceGetCurrentClocksThrottleReasons(Gpu gpu, uint64_t* out) { return Read(*gpu, "reasons", out); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
