// What each kind of zone stands for. Other code asks these predicates, and keeps no list of kinds of its own.

import { type Kind, KINDS } from '../format/records';
import { RowFlags } from './columns';

/**
 * - outermostWork: a unit of GPU work that lies in no other unit.
 * - innerWork: GPU work whose time is part of another unit's, as a draw's is part of its render pass's.
 * - namedScope: a range of work that the program or one of its libraries marked and named.
 * - automaticScope: a range of work that the tracer marked by itself.
 */
type KindRole = 'outermostWork' | 'innerWork' | 'namedScope' | 'automaticScope';

/** A new kind does not compile until it has a role here. */
const ROLE_BY_NAME: Record<(typeof KINDS)[number], KindRole> = {
  zone: 'namedScope',
  label: 'namedScope',
  submit: 'automaticScope',
  barrier: 'automaticScope',
  dispatch: 'outermostWork',
  copy: 'outermostWork',
  renderPass: 'outermostWork',
  draw: 'innerWork',
};

const ROLES = KINDS.map((name) => ROLE_BY_NAME[name]);

/** The kind that has this name in `Zone.kind`. No predicate holds for a name that this release does not know. */
export function kindNamed(name: string): Kind {
  return (KINDS as readonly string[]).indexOf(name);
}

/** Whether zones of this kind time GPU commands themselves, as opposed to enclosing other zones that do. */
export function isGpuWork(kind: Kind): boolean {
  return ROLES[kind] === 'outermostWork' || ROLES[kind] === 'innerWork';
}

/** Whether this is GPU work whose times can be added up. That leaves out draws, which lie inside a render pass. */
export function isOutermostWork(kind: Kind): boolean {
  return ROLES[kind] === 'outermostWork';
}

/** Whether the time of a zone with this kind and these flags is part of a render pass's. */
export function isInPass(kind: Kind, flags: number): boolean {
  return ROLES[kind] === 'innerWork' || (flags & RowFlags.InPass) !== 0;
}

/** Whether the tracer put zones of this kind around other work: a submission, or the work between two barriers. */
export function isAutomaticScope(kind: Kind): boolean {
  return ROLES[kind] === 'automaticScope';
}

/** Whether the program or one of its libraries marked and named zones of this kind. */
export function isNamedScope(kind: Kind): boolean {
  return ROLES[kind] === 'namedScope';
}
