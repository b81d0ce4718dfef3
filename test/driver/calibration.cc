// Calibrated timestamps, under their KHR and EXT names.
#include "entry.h"

namespace sim {
namespace {

VkResult GetDomains(const char* suffix, uint32_t* count, VkTimeDomainEXT* out) {
  const Locked state;
  Require(state.settings.calibration.count(suffix) != 0,
          "time domains are listed through an absent extension");
  std::vector<VkTimeDomainEXT> domains = {VK_TIME_DOMAIN_DEVICE_EXT};
  for (const int domain : state.settings.host_domains)
    domains.push_back(static_cast<VkTimeDomainEXT>(domain));
  return Enumerate(domains, count, out);
}

VkResult GetDomainsExt(VkPhysicalDevice /*physical*/, uint32_t* count, VkTimeDomainEXT* out) {
  return GetDomains("EXT", count, out);
}

VkResult GetDomainsKhr(VkPhysicalDevice /*physical*/, uint32_t* count, VkTimeDomainEXT* out) {
  return GetDomains("KHR", count, out);
}

// A repeatable, evenly spread offset in [0, width].
int64_t Scatter(uint64_t seed, int64_t width) {
  seed *= 0x9e37'79b9'7f4a'7c15;
  seed = (seed ^ (seed >> 31)) * 0xbf58'476d'1ce4'e5b9;
  return static_cast<int64_t>((seed >> 32) % static_cast<uint64_t>(width + 1));
}

// As on hardware, the call lasts as long as its deviation, and each clock is read at some moment within it.
VkResult GetTimestamps(VkDevice device, uint32_t count, const VkCalibratedTimestampInfoEXT* infos,
                       uint64_t* out, uint64_t* max_deviation) {
  Locked state;
  Settings& settings = state.settings;
  const auto call = static_cast<uint64_t>(++state.driver.counts["calibrations"]);
  if (TakeFailure(settings.failing_calibrations)) return VK_ERROR_OUT_OF_HOST_MEMORY;
  const bool reads_zero = TakeFailure(settings.zero_calibrations);
  uint32_t widest = 0;
  for (const VkQueueFamilyProperties& family : From(device).families) {
    widest = std::max(widest, family.timestampValidBits);
  }

  const int64_t start_ns = HostNowNs();
  const int64_t deviation_ns = settings.deviation_ns;
  for (uint32_t i = 0; i < count; ++i) {
    const int domain = infos[i].timeDomain;
    const int64_t read_ns = start_ns + Scatter(call * 4 + i, deviation_ns);
    if (domain == VK_TIME_DOMAIN_DEVICE_EXT) {
      out[i] =
          reads_zero ? 0 : KeepBits(settings.clock.TicksAt(read_ns + settings.calibration_skew_ns), widest);
    } else {
      Require(std::count(settings.host_domains.begin(), settings.host_domains.end(), domain) != 0,
              "02354: a time domain that was not advertised");
      out[i] = HostDomainValue(domain, read_ns);
    }
  }
  *max_deviation = deviation_ns + static_cast<int64_t>(std::ceil(settings.clock.PeriodNs()));
  state.lock.unlock();
  while (HostNowNs() < start_ns + deviation_ns) {
  }
  return VK_SUCCESS;
}

}  // namespace

void AddCalibrationCommands(Entries& entries) {
  entries.Add<GetDomainsExt>("vkGetPhysicalDeviceCalibrateableTimeDomainsEXT");
  entries.Add<GetDomainsKhr>("vkGetPhysicalDeviceCalibrateableTimeDomainsKHR");
  entries.AddExtension<GetTimestamps>("vkGetCalibratedTimestampsEXT", "VK_EXT_calibrated_timestamps");
  entries.AddExtension<GetTimestamps>("vkGetCalibratedTimestampsKHR", "VK_KHR_calibrated_timestamps");
}

}  // namespace sim
