import type { Attributes } from '@opentelemetry/api';
import type { Track } from '../model/catalog';
import type { ZoneRow } from '../query/zone-row';
import { type KernelTotal, OTHER } from './kernel-totals';
import type { WorkDescription, WorkKeys } from './work-keys';

/** A span lists at most this many kernels by name, and sums up the rest in one more entry. */
const LISTED_KERNELS = 20;

export function queueAttributes({ queue }: Track): Attributes {
  return queue ? { 'gpu.device': queue.device, 'gpu.queue': queue.name } : {};
}

/** Marks the times of kernels as estimates, on a queue that has a limit on its overhead. */
export function estimateAttributes({ cost }: Track): Attributes {
  return cost.sampled ? { 'gpu.kernel.estimated': true } : {};
}

export function zoneAttributes(zone: ZoneRow): Attributes {
  const { track, enclosing } = zone;
  const { source } = zone.name;
  return {
    ...queueAttributes(track),
    'gpu.zone.id': zone.id,
    'gpu.zone.shared': zone.isShared,
    'gpu.busy_ns': zone.busyNs,
    'gpu.wait_ns': Math.max(0, zone.startNs - zone.submitNs),
    ...(track.queue && { 'gpu.clock_error_ns': Math.ceil(track.queue.clockErrorNs) }),
    ...(enclosing && { 'gpu.zone.enclosing': enclosing.text }),
    ...(source && { 'code.file.path': source.file, 'code.line.number': source.line }),
    ...(source?.column && { 'code.column.number': source.column }),
  };
}

/** The totals that took longest, and then one that sums up the rest. */
function longest(totals: KernelTotal[]): KernelTotal[] {
  const listed = totals
    .filter(({ name }) => name !== OTHER)
    .sort((a, b) => b.busyNs - a.busyNs)
    .slice(0, LISTED_KERNELS);
  const rest = totals.filter((total) => !listed.includes(total));
  const sum = (key: 'count' | 'busyNs'): number => rest.reduce((all, total) => all + total[key], 0);
  if (rest.length > 0) listed.push({ name: OTHER, count: sum('count'), busyNs: sum('busyNs') });
  return listed;
}

/**
 * Describes a zone's kernels in three parallel arrays. An attribute for each kernel would create many keys, which
 * some trace stores handle badly.
 */
export function kernelAttributes(totals: KernelTotal[]): Attributes {
  if (totals.length === 0) return {};
  const listed = longest(totals);
  return {
    'gpu.kernels.name': listed.map(({ name }) => name),
    'gpu.kernels.count': listed.map(({ count }) => count),
    'gpu.kernels.busy_ns': listed.map(({ busyNs }) => busyNs),
  };
}

/** Describes a zone's work in parallel arrays, with an entry for each kernel and each place that launched it. */
export function workAttributes(totals: KernelTotal[], keys: WorkKeys): Attributes {
  if (totals.length === 0) return {};
  const listed = longest(totals);
  const work = listed.map(({ name }) => keys.describe(name));
  return {
    'gpu.work.name': work.map(({ name }) => name),
    'gpu.work.kernel': work.map(({ kernel }) => kernel ?? ''),
    'gpu.work.entry_point': work.map(({ entryPoint }) => entryPoint ?? ''),
    'gpu.work.enclosing': work.map(({ enclosing }) => enclosing ?? ''),
    'gpu.work.caller': work.map(({ file, line }) => (file ? `${file}:${line}` : '')),
    'gpu.work.count': listed.map(({ count }) => count),
    'gpu.work.busy_ns': listed.map(({ busyNs }) => busyNs),
  };
}

/** The attributes of one series of the metric gpu.work.time. */
export function workSeriesAttributes(work: WorkDescription): Attributes {
  const { name, kernel, entryPoint, enclosing, file, line } = work;
  return {
    'gpu.kernel.name': name,
    ...(kernel && { 'gpu.kernel.identity': kernel }),
    ...(entryPoint && { 'gpu.kernel.entry_point': entryPoint }),
    ...(enclosing && { 'gpu.zone.enclosing': enclosing }),
    ...(file && { 'code.file.path': file, 'code.line.number': line }),
  };
}
