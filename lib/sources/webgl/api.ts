// The parts of WebGL that the tracer uses, and the methods through which it makes its own calls.

import type { Method } from '../../util/wrap-method';

export const enum GL {
  TIME_ELAPSED = 0x88bf,
  GPU_DISJOINT = 0x8fbb,
  CURRENT_QUERY = 0x8865,
  QUERY_RESULT = 0x8866,
  QUERY_RESULT_AVAILABLE = 0x8867,
  CURRENT_PROGRAM = 0x8b8d,
  /** In WebGL 2 it is the one that is drawn to. */
  FRAMEBUFFER_BINDING = 0x8ca6,
  READ_FRAMEBUFFER = 0x8ca8,
  RENDERER = 0x1f01,
  UNMASKED_RENDERER = 0x9246,
  ARRAY_BUFFER = 0x8892,
  ELEMENT_ARRAY_BUFFER = 0x8893,
  TEXTURE_CUBE_MAP = 0x8513,
  TEXTURE_3D = 0x806f,
}

/** Those of WebGL 2. In WebGL 1 an extension has them, under the names in the second list. */
export const QUERY_METHODS = [
  ['createQuery', 'beginQuery', 'endQuery', 'getQueryParameter', 'getQuery', 'deleteQuery'],
  ['createQueryEXT', 'beginQueryEXT', 'endQueryEXT', 'getQueryObjectEXT', 'getQueryEXT', 'deleteQueryEXT'],
] as const;

export const TIMER_EXTENSIONS = ['EXT_disjoint_timer_query_webgl2', 'EXT_disjoint_timer_query'];

const OWN_METHODS = [
  'flush',
  'getAttachedShaders',
  'getExtension',
  'getParameter',
  'getShaderSource',
  'isContextLost',
  ...QUERY_METHODS[0],
  ...QUERY_METHODS[1],
] as const;

export type OwnMethod = (typeof OWN_METHODS)[number];

const originals = new WeakMap<object, Record<OwnMethod, Method>>();

/** Call this before a class is wrapped. */
export function keepOriginals(prototype: object): void {
  const methods = OWN_METHODS.map((name) => [name, Reflect.get(prototype, name) as Method]);
  originals.set(prototype, Object.fromEntries(methods) as Record<OwnMethod, Method>);
}

/** Calls a method of a context or an extension, past the tracer's wrappers and those that the page has added since. */
export function callOwn<Result = unknown>(object: object, name: OwnMethod, ...args: unknown[]): Result {
  return originals.get(Object.getPrototypeOf(object) as object)![name].apply(object, args) as Result;
}

/** Only plain numbers are read, because converting anything else again could run the page's code. */
export const numberIn = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0);
