// Remembers what a finding speaks of, where its JSON says too little to find that again. The HTML report links there.

import type { Track } from '../model/catalog';
import type { ZonePlace } from '../query/flame/zone-tree';

export interface Subject {
  readonly queue?: Track;
  /** Several that it sums up, the busiest first. */
  readonly queues?: readonly Track[];
  /** One run. */
  readonly zone?: ZonePlace;
}

const subjects = new WeakMap<object, Subject>();

/** Returns `finding`. */
export function withSubject<Finding extends object>(subject: Subject, finding: Finding): Finding {
  subjects.set(finding, subject);
  return finding;
}

export function subjectOf(finding: object): Subject {
  return subjects.get(finding) ?? {};
}
