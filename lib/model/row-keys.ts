// The keys by which `report --by` and `summary({ by })` sort GPU work into rows.

import { type ErrorCode, GpuTracerError } from '../util/errors';
import { memoize } from '../util/memoize';
import { suggest } from '../util/nearest';
import type { Batch } from './batch';
import type { ProcessInfo, Track } from './catalog';
import { type Columns, RowFlags, SEVERAL_WINDOWS } from './columns';
import { byName } from './grouping';
import { enclosingOf } from './launch';
import {
  kernelRowNames,
  NO_KERNEL,
  NO_STACK,
  NO_ZONE,
  ONLY_LIBRARIES,
  SEVERAL_ZONES,
  shortFileNames,
} from './row-names';
import { formatLocation, stackOf } from './stacks';
import type { SourceLocation, SummaryKey } from './types';

export interface RowKey {
  /** The value of a piece of work. It is called once for each, in the order in which they finished. */
  of(track: Track, columns: Columns, row: number): string;
  /** The text to show for each value that is not shown as it is. Call it after the last piece of work. */
  rowNames?(): ReadonlyMap<string, string>;
  /**
   * A key that has this method is shown each batch before it is asked about that batch's work. It returns true if it
   * wants to see later batches first too.
   */
  preview?(batch: Batch): boolean;
  /** The value of work of which the trace does not say, and what to tell the user if all work has it. */
  readonly unknown?: { readonly value: string; readonly advice: string };
}

/** Programs use the same few workgroup counts over and over, so their text is cached. */
const groupsTexts = new Array<{ x: number; y: number; z: number; text: string } | undefined>(1024);

/** The workgroup counts of a zone, as in "64x2x1", if it has any. */
export function groupsOf({ flags, groups }: Columns, row: number): string | undefined {
  if (!(flags[row] & RowFlags.Groups)) return undefined;
  const [x, y, z] = [groups[3 * row], groups[3 * row + 1], groups[3 * row + 2]];
  const slot = Math.imul(x ^ (y << 10) ^ (z << 20), 0x9e3779b1) >>> 22;
  const entry = groupsTexts[slot];
  if (entry?.x === x && entry.y === y && entry.z === z) return entry.text;
  return (groupsTexts[slot] = { x, y, z, text: `${x}x${y}x${z}` }).text;
}

/** The name of the row for a value of the `enclosing` column. */
export function zoneRowName(process: ProcessInfo, enclosing: number): string {
  return enclosingOf(process, enclosing)?.text ?? (enclosing === SEVERAL_WINDOWS ? SEVERAL_ZONES : NO_ZONE);
}

class KernelKey implements RowKey {
  readonly #namesByIdentity = new Map<string, Set<string>>();
  readonly unknown = {
    value: NO_KERNEL,
    advice:
      'The trace identifies no kernel. It holds only copies or passes with several pipelines, or an earlier release ' +
      'recorded it. Use --by name, or record it again.',
  };

  of({ process }: Track, columns: Columns, row: number): string {
    const { text, kernel } = process.names[columns.name[row]];
    if (!kernel) return NO_KERNEL;
    let names = this.#namesByIdentity.get(kernel.identity);
    if (!names) this.#namesByIdentity.set(kernel.identity, (names = new Set()));
    names.add(text);
    return kernel.identity;
  }

  rowNames(): Map<string, string> {
    return kernelRowNames(this.#namesByIdentity);
  }
}

class ShapeKey implements RowKey {
  readonly #value = memoize((name: string) => memoize((groups: string) => `${name} ${groups}`));

  of(track: Track, columns: Columns, row: number): string {
    const [name, groups] = [byName(track, columns, row)!, groupsOf(columns, row)];
    return groups ? this.#value(name)(groups) : name;
  }
}

/** Numbers the runs of each name on a queue. It starts again with each frame or, without frames, each submit. */
class PositionKey implements RowKey {
  readonly #processesWithFrames = new Set<ProcessInfo>();
  readonly #queues = memoize<Track, { frame: number; submitNs: number; runs: Map<string, number> }>(() => ({
    frame: 0,
    submitNs: -Infinity,
    runs: new Map(),
  }));
  /** For each name, the value of each place. A text that is used again is looked up faster than a new one. */
  readonly #values = memoize<string, string[]>(() => []);

  preview({ marks, catalog }: Batch): boolean {
    const withFrames = this.#processesWithFrames;
    for (const mark of marks) if (mark.type === 'frame') withFrames.add(mark.process);
    return catalog.processes.some((process) => process.submissions > 0 && !withFrames.has(process));
  }

  of(track: Track, columns: Columns, row: number): string {
    const queue = this.#queues(track);
    const [frame, submitNs] = [columns.frame[row], columns.submitNs[row]];
    const hasFrames = frame > 0 || this.#processesWithFrames.has(track.process);
    if (hasFrames ? frame > queue.frame : submitNs > queue.submitNs) {
      queue.frame = frame;
      queue.submitNs = submitNs;
      queue.runs.clear();
    }
    const name = byName(track, columns, row)!;
    const place = (queue.runs.get(name) ?? 0) + 1;
    queue.runs.set(name, place);
    return (this.#values(name)[place - 1] ??= `${name} #${place}`);
  }
}

class LineKey implements RowKey {
  readonly #lines = new Map<string, SourceLocation>();
  readonly #value = memoize((caller: SourceLocation) => {
    const value = formatLocation(caller);
    this.#lines.set(value, caller);
    return value;
  });
  readonly unknown = {
    value: NO_STACK,
    advice:
      'The trace has no stacks. Record it with "gpu-tracer run --stacks", or with the option stacks. Only work that is ' +
      'encoded through the webgpu package gets one, so for onnxruntime and llama.cpp use --by zone.',
  };

  of({ process }: Track, columns: Columns, row: number): string {
    const stack = stackOf(process, columns.stack[row]);
    if (!stack) return NO_STACK;
    return stack.caller ? this.#value(stack.caller) : ONLY_LIBRARIES;
  }

  rowNames(): Map<string, string> {
    const lines = [...this.#lines];
    const files = shortFileNames(lines.map(([, { file }]) => file));
    return new Map(lines.map(([value, caller]) => [value, formatLocation(caller, files.get(caller.file))]));
  }
}

const KEYS: Record<SummaryKey, () => RowKey> = {
  name: () => ({ of: (track, columns, row) => byName(track, columns, row)! }),
  kernel: () => new KernelKey(),
  shape: () => new ShapeKey(),
  position: () => new PositionKey(),
  zone: () => ({
    of: ({ process }, columns, row) => zoneRowName(process, columns.enclosing[row]),
    unknown: {
      value: NO_ZONE,
      advice:
        'No GPU work lies in a zone or a label. Put tracer.zone() or pushDebugGroup() around it, or record it with ' +
        '"gpu-tracer run --stacks" and use --by line.',
    },
  }),
  line: () => new LineKey(),
};

export const KEY_NAMES = Object.keys(KEYS) as SummaryKey[];

export function createKey(name: SummaryKey): RowKey {
  return KEYS[name]();
}

/** Checks the keys that a user gave to the flag or option `what`, and drops repeats. Each text may list several. */
export function parseKeys(texts: readonly string[], what: string, code: ErrorCode): SummaryKey[] {
  const names = texts.flatMap((text) => text.split(',')).map((name) => name.trim());
  const wrong = names.find((name) => !Object.hasOwn(KEYS, name));
  if (wrong === undefined) return [...new Set(names as SummaryKey[])];
  throw new GpuTracerError(code, `${what} cannot be "${wrong}". ${suggest(wrong, KEY_NAMES)}`);
}
