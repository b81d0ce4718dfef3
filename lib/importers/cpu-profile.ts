// Turns the samples of a V8 CPU profile into nested events, one for each stretch in which a function is on the stack.

import type { HostEvent } from './host-events';

interface ProfileNode {
  id: number;
  callFrame?: { functionName?: string; url?: string; lineNumber?: number };
  children?: number[];
  parent?: number;
}

/** A `.cpuprofile`. Its times are microseconds of hrtime. */
export interface CpuProfile {
  nodes: ProfileNode[];
  startTime: number;
  endTime: number;
  /** The id of the innermost node of each sample, and the time since the sample before. */
  samples: number[];
  timeDeltas: number[];
}

/** The nodes that V8 adds for the bottom of every stack, and for a thread that has nothing to do. */
const HIDDEN = ['(root)', '(idle)'];

export function looksLikeCpuProfile(json: unknown): json is Partial<CpuProfile> {
  return typeof json === 'object' && json !== null && 'nodes' in json && 'startTime' in json;
}

/** Throws an Error that says what is wrong with the profile, if anything is. */
export function checkCpuProfile(profile: Partial<CpuProfile>): asserts profile is CpuProfile {
  const { nodes, startTime, endTime, samples, timeDeltas } = profile;
  const isNode = (node: ProfileNode | null): boolean =>
    Number.isInteger(node?.id) && Array.isArray(node!.children ?? []);
  if (!Array.isArray(nodes) || !nodes.every(isNode)) throw new Error('its list of functions is malformed');
  if (!Array.isArray(samples) || !Array.isArray(timeDeltas) || samples.length !== timeDeltas.length)
    throw new Error('it is a CPU profile without a time for each sample');
  if (![startTime, endTime].every(Number.isFinite) || startTime! < 0 || !timeDeltas.every(Number.isFinite))
    throw new Error('one of its times is not a number of microseconds');
  const ids = new Set(nodes.map(({ id }) => id));
  if (!samples.every((id) => ids.has(id))) throw new Error('a sample names a function that it does not list');
}

/** The process and the thread, from a name such as CPU.20250101.120000.PID.THREAD.001.cpuprofile. */
export function threadOfFileName(name: string): { pid: number; thread: number } | undefined {
  const [, pid, thread] = /CPU\.\d{8}\.\d{6}\.(\d+)\.(\d+)\.\d+/i.exec(name) ?? [];
  return pid ? { pid: Number(pid), thread: Number(thread) } : undefined;
}

/** Returns a function that lists the nodes of a sample, outermost first. */
function stacksOf(nodes: ProfileNode[]): (id: number) => ProfileNode[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const parents = new Map(nodes.map(({ id, parent }) => [id, byId.get(parent ?? NaN)]));
  for (const node of nodes) for (const child of node.children ?? []) parents.set(child, node);
  return (id) => {
    const stack = new Set<ProfileNode>();
    for (let node = byId.get(id); node && !stack.has(node); node = parents.get(node.id)) stack.add(node);
    return [...stack].filter(({ callFrame }) => !HIDDEN.includes(callFrame?.functionName ?? '')).reverse();
  };
}

/** Each sample lasts until the next. A caller comes before the functions that it calls. */
export function eventsOfCpuProfile(profile: CpuProfile, pid: number, tid: number): HostEvent[] {
  let timeUs = profile.startTime;
  // V8 may list samples out of order.
  const samples = profile.samples
    .map((id, index) => ({ id, ts: (timeUs += profile.timeDeltas[index]) }))
    .sort((a, b) => a.ts - b.ts);
  const endUs = Math.max(profile.endTime, samples.at(-1)?.ts ?? 0);
  const stackOf = stacksOf(profile.nodes);
  const events: HostEvent[] = [];
  const open: { node: ProfileNode; event: HostEvent }[] = [];
  const closeFrom = (depth: number, ts: number): void => {
    for (const { event } of open.splice(depth)) event.dur = ts - event.ts;
  };
  samples.forEach(({ id, ts }, index) => {
    if (ts === (samples[index + 1]?.ts ?? endUs)) return;
    const stack = stackOf(id);
    let depth = 0;
    while (depth < open.length && open[depth].node === stack[depth]) depth++;
    closeFrom(depth, ts);
    for (const node of stack.slice(depth)) {
      const { functionName, url, lineNumber = -1 } = node.callFrame ?? {};
      const args = url ? { source: lineNumber < 0 ? url : `${url}:${lineNumber + 1}` } : {};
      const event = { ph: 'X', name: functionName || '(anonymous)', cat: 'javascript', pid, tid, ts, args };
      events.push(event);
      open.push({ node, event });
    }
  });
  closeFrom(0, endUs);
  return events;
}
