// What the source of a device's zones can see. Reports ask this to explain what a trace lacks, and never ask which
// source it was.

import type { DeviceInfo, Track } from './catalog';

/** Whether every submission to the device is seen. If not, only those that the program hands to the tracer are. */
export function seesEverySubmission(device: DeviceInfo): boolean {
  return device.automatic;
}

/** Whether the tracer wrote the queue's timestamps, so that their cost is in its zones and depends on the detail. */
export function hasTracersTimestamps({ device }: Track): boolean {
  return !device?.timedByDriver;
}
