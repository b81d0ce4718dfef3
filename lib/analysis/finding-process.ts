// Remembers which process a finding is about. Its `pid` is not enough, because two traces may have the same one.

import type { ProcessInfo } from '../model/catalog';

const processes = new WeakMap<object, ProcessInfo>();

/** Returns `findings`. */
export function aboutProcess<Finding extends object>(process: ProcessInfo, findings: Finding[]): Finding[] {
  for (const finding of findings) processes.set(finding, process);
  return findings;
}

export function processOf(finding: { pid: number }): ProcessInfo {
  return processes.get(finding)!;
}
