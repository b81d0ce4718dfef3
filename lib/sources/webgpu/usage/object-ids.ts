// A number for each of WebGPU's objects, from which the contents of descriptors are hashed.

import { createSideTable } from '../../../util/side-table';

const ids = createSideTable<number>();
let lastId = 0;

/** Continues a hash of 32 bits with one more number. */
export function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return (mixed ^ (mixed >>> 15)) >>> 0;
}

export function idOf(object: object): number {
  let id = ids.get(object);
  if (id === undefined) ids.set(object, (id = mix(0, ++lastId)));
  return id;
}

/** Objects that can stand in for each other are given one id, as two modules with the same code are. */
export const setIdOf = (object: object, id: number): void => ids.set(object, id);
