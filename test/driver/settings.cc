#include "settings.h"

#include <cstdlib>
#include <map>
#include <sstream>

namespace sim {
namespace {

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

int64_t Integer(const std::string& text) { return std::strtoll(text.c_str(), nullptr, 10); }
uint64_t Unsigned(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }
double Real(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

bool ApplyScalar(Settings& settings, const std::string& key, const std::string& value) {
  static const auto& integers = *new std::map<std::string, int64_t Settings::*>{
      {"deviationNs", &Settings::deviation_ns},
      {"uuidByte", &Settings::uuid_byte},
      {"pciBus", &Settings::pci_bus},
      {"startAtNs", &Settings::start_at_ns},
      {"workScale", &Settings::work_scale},
      {"leastWorkNs", &Settings::least_work_ns},
      {"timestampNs", &Settings::timestamp_ns},
      {"timestampRun", &Settings::timestamp_run},
      {"otherTimestampNs", &Settings::other_timestamp_ns},
      {"dwellUs", &Settings::dwell_us},
      {"failQueryPools", &Settings::failing_query_pools},
      {"failCommandBuffers", &Settings::failing_command_buffers},
      {"failFences", &Settings::failing_fences},
      {"failSubmits", &Settings::failing_submits},
      {"failCalibrations", &Settings::failing_calibrations},
      {"zeroCalibrations", &Settings::zero_calibrations},
      {"calibrationSkewNs", &Settings::calibration_skew_ns},
  };
  if (auto found = integers.find(key); found != integers.end()) {
    settings.*found->second = Integer(value);
  } else if (key == "hostQueryReset") {
    settings.host_query_reset = value == "true";
  } else if (key == "hold") {
    settings.hold_all = value == "true";
    settings.released_ns = HostNowNs();
  } else if (key == "keepRuns") {
    settings.keep_runs = value == "true";
  } else if (key == "deviceLost") {
    settings.device_lost = value == "true";
  } else if (key == "vendor") {
    settings.vendor = static_cast<uint32_t>(Unsigned(value));
  } else if (key == "name") {
    settings.name = value;
  } else if (key == "exitHandler") {
    settings.exit_handler = value;
  } else if (key == "apiMinor") {
    settings.api_version = VK_MAKE_API_VERSION(0, 1, Integer(value), 0);
  } else if (key == "period") {
    settings.clock.SetPeriod(HostNowNs(), static_cast<float>(Real(value)));
  } else if (key == "driftPpm") {
    settings.clock.SetDrift(HostNowNs(), Real(value));
  } else if (key == "reportedPeriod") {
    settings.reported_period = static_cast<float>(Real(value));
  } else {
    return false;
  }
  return true;
}

bool ApplyFamilies(Settings& settings, const std::vector<std::string>& items) {
  settings.families.clear();
  for (const std::string& item : items) {
    const std::vector<std::string> fields = Split(item, ':');
    if (fields.size() != 3) return false;
    const auto field = [&](size_t index) { return static_cast<uint32_t>(Unsigned(fields[index])); };
    settings.families.push_back({field(0), field(1), field(2), {1, 1, 1}});
  }
  return true;
}

bool ApplyDomains(Settings& settings, const std::vector<std::string>& items) {
  settings.host_domains.clear();
  for (const std::string& item : items) {
    if (item != "host" && item != "raw") return false;
    settings.host_domains.push_back(item == "raw" ? VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT
                                                  : NativeHostDomain());
  }
  return true;
}

bool ApplyList(Settings& settings, const std::string& key, const std::vector<std::string>& items) {
  if (key == "families") return ApplyFamilies(settings, items);
  if (key == "domains") return ApplyDomains(settings, items);
  if (key == "calibration") {
    settings.calibration = {items.begin(), items.end()};
  } else if (key == "holdQueues") {
    settings.held_queues.clear();
    settings.released_ns = HostNowNs();
    for (const std::string& item : items) settings.held_queues.insert(Integer(item));
  } else if (key == "ticks" && !items.empty()) {
    settings.clock.Anchor(items.size() > 1 ? Integer(items[1]) : HostNowNs(), Unsigned(items[0]));
  } else if (key == "garbage" && items.size() == 3) {
    settings.garbage_tag = Integer(items[0]);
    settings.garbage_begin = Unsigned(items[1]);
    settings.garbage_end = Unsigned(items[2]);
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string Settings::Apply(const std::string& text) {
  for (const std::string& item : Split(text, ';')) {
    const size_t equals = item.find('=');
    if (equals == std::string::npos) return item;
    const std::string key = item.substr(0, equals);
    const std::string value = item.substr(equals + 1);
    if (!ApplyScalar(*this, key, value) && !ApplyList(*this, key, Split(value, ','))) return item;
  }
  return "";
}

}  // namespace sim
