// What the source of a device's zones can see. Reports ask this to explain what a trace lacks, and never ask which
// source it was.

import type { DeviceInfo, KernelInfo, ProcessInfo, Track } from './catalog';
import { KernelAttribute } from './kernel-attributes';

/** Whether every submission to the device is seen. If not, only those that the program hands to the tracer are. */
export function seesEverySubmission(device: DeviceInfo): boolean {
  return device.automatic;
}

/** Whether the tracer wrote the queue's timestamps, so that their cost is in its zones and depends on the detail. */
export function hasTracersTimestamps({ device }: Track): boolean {
  return !device?.timedByDriver;
}

/** Whether a dispatch's kernel was made from WGSL by the process's JavaScript. */
export function isWgslKernel({ attributes }: KernelInfo, { devices }: ProcessInfo): boolean {
  return attributes.has(KernelAttribute.wgslIdentity) || devices.every(({ api }) => api === 'WebGPU');
}
