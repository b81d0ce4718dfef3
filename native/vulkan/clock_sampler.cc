#include "vulkan/clock_sampler.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>
#include <vector>

namespace gpu_tracer {
namespace {

constexpr uint64_t kIntervalNs = 20'000'000;
// At first the drift is not known well, so samples come sooner: after this fraction of the time since the
// first.
constexpr uint64_t kReachDivisor = 16;
// A try that is interrupted has a large error. The best of at most this many is kept.
constexpr int kMaxTries = 4;
// Two clocks whose rates differ by more than this share do not drift: the period is wrong. As JUMP in
// lib/decode/clock/calibration.ts.
constexpr double kMaxRateError = 1e-3;
// Once the driver's period has matched the host's clock for this long, it is taken to be right. A later
// mismatch is then a jump of the clock.
constexpr uint64_t kPeriodProvenNs = 1'000'000'000;
// If the period is wrong, this many more samples are taken, this far apart, for the decoder to measure it
// from.
constexpr int kPeriodSamples = 2;
constexpr std::chrono::milliseconds kPeriodSampleGap{30};

}  // namespace

TimeDomains findTimeDomains(PFN_vkGetInstanceProcAddr getProcAddr, VkInstance instance,
                            VkPhysicalDevice physical, bool khr) {
  const auto list = lookUp<PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT>(
      getProcAddr, instance,
      {khr ? "vkGetPhysicalDeviceCalibrateableTimeDomainsKHR"
           : "vkGetPhysicalDeviceCalibrateableTimeDomainsEXT"});
  uint32_t count = 0;
  if (list == nullptr || list(physical, &count, nullptr) != VK_SUCCESS) return {};
  std::vector<VkTimeDomainEXT> offered(count);
  if (list(physical, &count, offered.data()) < VK_SUCCESS) return {};
  offered.resize(count);

  const auto offers = [&](int32_t domain) { return std::count(offered.begin(), offered.end(), domain) > 0; };
  size_t index = 0;
  while (platform::hostDomain(index) != nullptr && !offers(platform::hostDomain(index)->domain)) index++;
  return {offers(VK_TIME_DOMAIN_DEVICE_EXT), platform::hostDomain(index)};
}

void ClockSampler::sampleIfDue() {
  if (!available()) return;
  const std::lock_guard lock(mutex_);
  const uint64_t now = platform::hostNs();
  if (lastNs_ != 0 && now - lastNs_ < std::min(kIntervalNs, (lastNs_ - firstNs_) / kReachDivisor)) return;

  const bool atCreation = std::exchange(lastNs_, now) == 0;
  if (atCreation) firstNs_ = now;
  std::optional<Sample> sample = publishSample();
  if (sample && !std::exchange(sampled_, true)) {
    reference_ = sample;
    if (atCreation) return;
    // This is the first sample that succeeded, and zones are already waiting. Take a second to check the
    // period.
    std::this_thread::sleep_for(kPeriodSampleGap);
    sample = publishSample();
  }
  if (!sample || !reference_) return;
  if (fitsPeriod(*reference_, *sample)) {
    if (now - firstNs_ > kPeriodProvenNs) reference_ = std::nullopt;
    return;
  }
  // The period is wrong. Publish these samples before the zones, so that none is decoded with the wrong
  // period.
  reference_ = std::nullopt;
  for (int i = 0; i < kPeriodSamples; i++) {
    std::this_thread::sleep_for(kPeriodSampleGap);
    publishSample();
  }
}

bool ClockSampler::fitsPeriod(const Sample& earlier, const Sample& later) const {
  const auto elapsedNs = static_cast<double>(later.hostNs - earlier.hostNs);
  const double claimedNs = static_cast<double>(later.ticks - earlier.ticks) * periodNs_;
  const auto errorNs = static_cast<double>(earlier.errorNs + later.errorNs);
  return std::isfinite(periodNs_) && periodNs_ > 0 &&
         std::abs(claimedNs - elapsedNs) <= 2 * (errorNs + periodNs_) + elapsedNs * kMaxRateError;
}

std::optional<ClockSampler::Sample> ClockSampler::publishSample() {
  std::optional<Sample> best;
  for (int tries = 0; tries < kMaxTries && (!best || best->errorNs > goodErrorNs_); tries++) {
    const std::optional<Sample> sample = read();
    if (sample && (!best || sample->errorNs < best->errorNs)) best = sample;
  }
  if (!best) return best;
  // The threshold for a good sample falls at once and rises slowly. So if the driver becomes slower for good,
  // the retries stop.
  const uint64_t mark = best->errorNs + best->errorNs / 8;
  goodErrorNs_ = goodErrorNs_ == 0 ? mark : std::min(mark, goodErrorNs_ + goodErrorNs_ / 16 + 1);

  Bytes record;
  RecordWriter(record, RecordType::kClock)
      .number(origin_.device)
      .uint64(best->ticks)
      .uint64(best->hostNs)
      .number(best->errorNs);
  bus_.publishClock(origin_, record);
  return best;
}

std::optional<ClockSampler::Sample> ClockSampler::read() const {
  const platform::HostDomain* host = domains_.host;
  std::array<VkCalibratedTimestampInfoEXT, 2> infos{};
  infos.fill(structure<VkCalibratedTimestampInfoEXT>(VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT));
  infos[0].timeDomain = VK_TIME_DOMAIN_DEVICE_EXT;
  if (host != nullptr) infos[1].timeDomain = static_cast<VkTimeDomainEXT>(host->domain);

  std::array<uint64_t, 2> values{};
  uint64_t deviationNs = 0;
  const uint64_t beforeNs = platform::hostNs();
  const VkResult result = vk_.vkGetCalibratedTimestamps(vk_.device, host != nullptr ? 2 : 1, infos.data(),
                                                        values.data(), &deviationNs);
  const uint64_t afterNs = platform::hostNs();
  if (result != VK_SUCCESS) return std::nullopt;

  // The device's clock was read at some time during the call, whatever host time the driver reports.
  const auto between = [&](uint64_t fromNs, uint64_t toNs) {
    return Sample{values[0], fromNs + (toNs - fromNs) / 2, (toNs - fromNs + 1) / 2};
  };
  if (host == nullptr) return between(beforeNs, afterNs);
  Sample stated{values[0], values[1], deviationNs};
  if (host->read != platform::hostNs) {
    const auto agoNs = static_cast<uint64_t>(static_cast<double>(host->read() - values[1]) * host->nsPerUnit);
    const uint64_t gapNs = (platform::hostNs() - afterNs + 1) / 2;
    stated = {values[0], afterNs + gapNs - agoNs, deviationNs + gapNs};
  }
  if (stated.hostNs < beforeNs || stated.hostNs > afterNs) return between(beforeNs, afterNs);
  // The true time lies within the call, and also within the driver's stated deviation. Use the overlap of the
  // two.
  return between(stated.hostNs - std::min(stated.errorNs, stated.hostNs - beforeNs),
                 stated.hostNs + std::min(stated.errorNs, afterNs - stated.hostNs));
}

}  // namespace gpu_tracer
