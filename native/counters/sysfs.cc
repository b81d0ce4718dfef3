// Counters from the files that Linux's amdgpu, i915 and xe drivers keep for each GPU.

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "counters/sensors.h"
#include "platform/platform.h"

namespace gpu_tracer::counters {
namespace {

Reading readNumber(const std::string& path, double unitsPerOne) {
  std::string text;
  const std::string failure = platform::readShortFile(path, text);
  if (!failure.empty()) return {NAN, path + ": " + failure};
  char* end = nullptr;
  const auto number = std::strtoll(text.c_str(), &end, 10);
  if (end == text.c_str()) return {NAN, path + " holds no number"};
  return {static_cast<double>(number) / unitsPerOne, {}};
}

bool exists(const std::string& path) {
  const size_t slash = path.rfind('/');
  const std::vector<std::string> names = platform::listFolder(path.substr(0, slash));
  return std::count(names.begin(), names.end(), path.substr(slash + 1)) > 0;
}

// Makes a probe from the first of these files that can be read, or else from the first that exists. Returns
// null if none exists.
Probe probe(std::initializer_list<std::string> paths, double unitsPerOne = 1) {
  const auto readable = [](const std::string& path) { return readNumber(path, 1).failure.empty(); };
  const auto* path = std::find_if(paths.begin(), paths.end(), readable);
  if (path == paths.end()) path = std::find_if(paths.begin(), paths.end(), exists);
  if (path == paths.end()) return nullptr;
  return [path = *path, unitsPerOne] { return readNumber(path, unitsPerOne); };
}

// The kernel numbers these folders across all devices, as in hwmon/hwmon3.
std::string numbered(const std::string& folder, const std::string& stem) {
  const std::vector<std::string> names = platform::listFolder(folder);
  const auto hasStem = [&](const std::string& name) { return name.rfind(stem, 0) == 0; };
  const auto found = std::find_if(names.begin(), names.end(), hasStem);
  return folder + "/" + (found != names.end() ? *found : stem) + "/";
}

// Intel's drivers give only the time that the GPU has slept.
Probe awakeShare(Probe secondsAsleep) {
  if (!secondsAsleep) return nullptr;
  return [asleep = rateOf(std::move(secondsAsleep))] {
    Reading reading = asleep();
    if (!std::isnan(reading.value)) reading.value = 100 * std::max(0.0, 1 - reading.value);
    return reading;
  };
}

}  // namespace

Sensors openSysfs(const GpuIdentity& gpu) {
  if (gpu.pciAddress.empty())
    return {{}, "its Vulkan driver does not give its PCI address. Update the driver"};
  const std::string root = platform::environmentVariable("GPU_TRACER_SYSFS");
  const std::string device = (root.empty() ? "/sys" : root) + "/bus/pci/devices/" + gpu.pciAddress + "/";
  if (platform::listFolder(device).empty())
    return {{}, device + " cannot be read. The counters of AMD and Intel need Linux's sysfs"};
  const std::string hwmon = numbered(device + "hwmon", "hwmon");
  const std::string i915 = numbered(device + "drm", "card");
  const std::string xe = device + "tile0/gt0/";

  Sensors sensors;
  auto& probes = sensors.probes;
  probes[kUtilization] = probe({device + "gpu_busy_percent"});
  if (!probes[kUtilization]) {
    probes[kUtilization] =
        awakeShare(probe({i915 + "power/rc6_residency_ms", xe + "gtidle/idle_residency_ms"}, 1e3));
  }
  probes[kMemory] = probe({device + "mem_info_vram_used"});
  // xe has no first sensor, and some of its GPUs measure the energy of the package and not of the card.
  probes[kTemperature] = probe({hwmon + "temp1_input", hwmon + "temp2_input"}, 1e3);
  probes[kEnergy] = probe({hwmon + "energy1_input", hwmon + "energy2_input"}, 1e6);
  probes[kPower] = probe({hwmon + "power1_input", hwmon + "power1_average"}, 1e6);
  probes[kClock] = probe({hwmon + "freq1_input"}, 1e6);
  if (!probes[kClock]) probes[kClock] = probe({i915 + "gt_act_freq_mhz", xe + "freq0/act_freq"});
  probes[kMemoryClock] = probe({hwmon + "freq2_input"}, 1e6);
  probes[kFan] = probe({hwmon + "pwm1"}, 2.55);
  // This file is 1 if any limit on power, current or heat is lowering the clock.
  probes[kThrottling] = probe({i915 + "gt/gt0/throttle_reason_status", xe + "freq0/throttle/status"});
  return sensors;
}

}  // namespace gpu_tracer::counters
