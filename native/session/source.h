// The seam between the sessions and the sources of GPU time. A source watches one API and writes records. The
// sessions know it only through the three interfaces here, and native/library/entry.cc lists the sources.
//
//   connection = source.connect(process, options, failure);   // createGpuTracer() opens a session
//   process.addDevice(device);                                // the source, for each device that it finds
//   device->configure(settings);                              // the process, whenever requests change
//   connection->beginZone(...); connection->endZone(...);     // the program's own zones, if it has any
//   device->collect();                                        // every few ms; the device publishes records
//   connection->close(true); device->close();
//
// Under `gpu-tracer run` there need be no session. A source then asks ProcessState::tracesAutomatically()
// whether to add the devices that it finds.

#pragma once

#include <atomic>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "counters/sensors.h"
#include "session/addon_api.h"
#include "trace/format.h"
#include "trace/scope.h"

namespace gpu_tracer {

class ProcessState;

// What tracing may cost a program.
struct OverheadLimit {
  // In millionths of the time in which the program is active. With 0 there is no limit.
  uint32_t ppm = 0;
  // Nobody has chosen the limit. So it leaves short and cheap work timed in full, and gives no warnings.
  bool isDefault = false;
  // A default limit does not begin before this host time.
  uint64_t notBeforeNs = 0;
};

// What the ProcessState asks of a device, from the requests of all the sessions that trace it.
struct DeviceSettings {
  // false: nobody wants its work at the moment.
  bool traced;
  Detail detail;
  uint32_t maxPendingZones;
  OverheadLimit overhead{};
  // One request has chosen a limit, but another wants everything timed.
  bool overridesOverhead = false;
};

// A GPU device of any API, whose source publishes its work as records.
//
// Shared by the ProcessState and the source. Any thread.
class TracedDevice {
 public:
  TracedDevice() = default;
  TracedDevice(const TracedDevice&) = delete;
  TracedDevice& operator=(const TracedDevice&) = delete;
  virtual ~TracedDevice() = default;

  virtual const Origin& origin() const = 0;
  // Which GPU of the machine it is, for reading its counters. It may call the driver.
  virtual counters::GpuIdentity identify() const = 0;
  virtual void configure(const DeviceSettings& settings) = 0;

  // Publishes the work that has finished, without waiting. Returns whether any is still in flight.
  virtual bool collect() = 0;
  // Waits for the submissions with a lower number than `sequence`, and publishes them. `cancel` may be null.
  virtual api::Status wait(uint64_t sequence, uint64_t deadlineNs, const std::atomic<bool>* cancel) = 0;
  virtual uint64_t pendingZones() = 0;

  // Publishes what is still in flight as untimed, and removes the device from the ProcessState. After that it
  // calls its driver only if the program calls it. Returns whether nothing was in flight.
  virtual bool close() = 0;
};

// A zone that the program has begun in a command buffer. The session keeps it from its begin to its end.
struct CommandZone {
  uint64_t id;
  uint64_t commandBuffer;
  // How many views the render pass around it has, or 1.
  uint32_t views;
  // Why its begin has no time, if it has none. Its end then needs no timestamp either.
  DropReason untimed;
};

// One session's use of a source. It takes the calls that name the API's own objects, which the session passes
// on as 64-bit handles without looking at them. api::Session says what each call means.
//
// Owned by the session, and called on its thread.
class SourceConnection {
 public:
  SourceConnection() = default;
  SourceConnection(const SourceConnection&) = delete;
  SourceConnection& operator=(const SourceConnection&) = delete;
  virtual ~SourceConnection() = default;

  // The one device that the session traces, or 0 for all automatic devices.
  virtual uint32_t device() const = 0;

  // `queue` may be 0.
  virtual api::Status beginZone(CommandZone& zone, NameId name, uint64_t queue) = 0;
  virtual api::Status endZone(const CommandZone& zone, uint64_t commandBuffer) = 0;
  virtual api::Status beforeSubmit(uint64_t queue, const uint64_t* commandBuffers, size_t count) = 0;
  virtual void afterSubmit(bool submitted) = 0;
  virtual void discard(uint64_t commandBuffer) = 0;
  virtual void* nativeHandle(uint32_t session) = 0;

  // With `deviceAlive` false, the program may have destroyed its device, so the driver must not be called.
  virtual void close(bool deviceAlive) = 0;
};

// One way of getting GPU time. It lives as long as the process. Any thread.
class Source {
 public:
  // What the addon asks for it by.
  virtual std::string_view name() const = 0;
  // Called for each new session. `options` is a structure of the source's own, or null if it has none. If it
  // cannot serve the session, it returns null and fills `failure`.
  virtual std::unique_ptr<SourceConnection> connect(ProcessState& process, const void* options,
                                                    api::Failure& failure) = 0;
  // Called on every source when a session has opened that traces all automatic devices.
  virtual void onAutomaticSession(ProcessState& /*process*/) {}
  virtual api::SourceActivity activity() const { return {}; }

 protected:
  ~Source() = default;
};

// Fills `failure`, and returns null for the caller to return.
inline std::nullptr_t fail(api::Failure& failure, api::Status status, const std::string& cause = {}) {
  failure.status = status;
  static_cast<void>(std::snprintf(failure.cause, sizeof failure.cause, "%s", cause.c_str()));
  return nullptr;
}

}  // namespace gpu_tracer
