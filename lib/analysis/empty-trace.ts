// Explains why a trace holds no zones. When there are no records at all, lib/sources/native/diagnose.ts finds the
// cause.

import { formatDuration } from '../util/text';
import { seesEverySubmission } from '../model/capabilities';
import type { ProcessInfo } from '../model/catalog';

export const NO_DEVICE =
  'Nothing was traced: the program started Vulkan but created no device, or started CUDA but created no context, or ' +
  'used neither. Its GPU library may have rejected the driver, or fallen back to the CPU.';

export const NONE_FINISHED =
  'A GPU device was created, but the trace ends before any of its work had finished.';

/** Explains why a device produced no zones, given how many submissions were seen on it. */
export function whyNoZones(submissions: number, seesAllSubmissions: boolean): string {
  if (submissions > 0) {
    return seesAllSubmissions
      ? 'Work was submitted, but no zone was begun, and the detail "zones" makes no automatic zones. Call ' +
          'beginZone(), or choose a finer detail such as "dispatch".'
      : 'Work was submitted, but none of its command buffers held a zone. Call beginZone() with { commandBuffer } ' +
          'while recording, and list that buffer in submit().';
  }
  return seesAllSubmissions
    ? 'A GPU device was created, but no work was submitted to it while the tracer was open.'
    : 'No work was submitted through the tracer. With the option vulkan, wrap each vkQueueSubmit in tracer.submit().';
}

/** Explains why a trace that has a device holds no zones, when none were dropped either. */
export function whyEmpty(processes: readonly ProcessInfo[]): string {
  const submissions = processes.reduce((sum, process) => sum + process.submissions, 0);
  const first = (side: 'earlyNs' | 'lateNs'): number =>
    processes.reduce((ns, { skipped }) => Math.min(ns, skipped[side]), Infinity);
  const missed = (ns: number, advice: string): string =>
    `The time range of --delay and --duration missed the work, which began ${formatDuration(ns)} after the start ${advice}`;
  const [earlyNs, lateNs] = [first('earlyNs'), first('lateNs')];
  if (submissions === 0 && earlyNs < Infinity) {
    return lateNs < Infinity
      ? missed(earlyNs, `and paused until ${formatDuration(lateNs)}. Raise --duration.`)
      : missed(earlyNs, 'and was over before the delay. Lower --delay.');
  }
  if (submissions === 0 && lateNs < Infinity)
    return missed(lateNs, 'of the command. Raise --delay or --duration.');
  if (submissions === 0 && processes.some(({ ended, devices }) => !ended && devices.length > 0))
    return NONE_FINISHED;
  return whyNoZones(
    submissions,
    processes.some(({ devices }) => devices.some(seesEverySubmission)),
  );
}
