// The keys by which zones are sorted into rows. An entry in KEYS gives the key to `--by` of every command, to the HTML
// report, to `summary()` and to a Trace.

import { KINDS } from '../format/records';
import type { Batch } from './batch';
import type { ProcessInfo, Track } from '../model/catalog';
import { RowFlags, SEVERAL_WINDOWS } from '../model/columns';
import { processLabel } from '../model/display-names';
import { formatLocation, type Stack } from '../model/stacks';
import type { SourceLocation } from '../model/types';
import { LazyMap } from '../util/lazy-map';
import { memoize } from '../util/memoize';
import { ByName } from './by-name';
import {
  kernelRowNames,
  NO_DIRECTION,
  NO_KERNEL,
  NO_STACK,
  NO_ZONE,
  ONLY_LIBRARIES,
  SEVERAL_ZONES,
  shortFileNames,
} from './row-names';
import type { WorkRow } from './work';

export interface Key {
  /** The value of a zone. It is called once for each, in the order in which they finished. */
  of(zone: WorkRow): unknown;
  /** The text to show for each value that is not shown as it is. Call it after the last zone. */
  rowNames?(): ReadonlyMap<unknown, string>;
  /**
   * A key that has this method is shown each batch before it is asked about that batch's zones. It returns true if it
   * wants to see later batches first too.
   */
  preview?(batch: Batch): boolean;
  /** The value of work of which the trace does not say, and what to tell the user if all work has it. */
  readonly unknown?: { readonly value: string; readonly advice: string };
  /** Its value is the same for all zones of one name. */
  readonly followsName?: true;
  /** Its values are the names of zones and labels, so the labels inside a render pass divide that pass. */
  readonly namesScopes?: true;
  /** The HTML report has a table for it only if it is asked to. */
  readonly onRequest?: true;
}

class KernelKey implements Key {
  readonly #names = new ByName((name) => name);
  readonly unknown = {
    value: NO_KERNEL,
    advice:
      'The trace identifies no kernel. It holds only copies or passes with a label or several pipelines, or an earlier ' +
      'release recorded it. Use --by name, or record it again.',
  };

  of(zone: WorkRow): string {
    return zone.kernel ? this.#names.of(zone).kernel!.identity : NO_KERNEL;
  }

  rowNames(): Map<string, string> {
    return kernelRowNames(this.#names.all);
  }
}

class ShapeKey implements Key {
  readonly #shapes = new ByName(() => new Map<number, string>());

  of(zone: WorkRow): string {
    const shapes = this.#shapes.of(zone);
    const key = zone.flags & RowFlags.Groups ? zone.shapeKey : -1;
    let value = shapes.get(key);
    if (value === undefined)
      shapes.set(key, (value = [zone.name.text, zone.groupsText ?? []].flat().join(' ')));
    return value;
  }
}

/** Numbers the runs of each name on a queue. It starts again with each frame or, without frames, each submit. */
class PositionKey implements Key {
  readonly #processesWithFrames = new Set<ProcessInfo>();
  readonly #queues = new LazyMap((_: Track) => ({
    frame: 0,
    submitNs: -Infinity,
    /** It rises with each new start. */
    round: 0,
    /** `values` has the text of each place. A text that is used again is looked up faster than a new one. */
    runs: new LazyMap((_: string) => ({ round: 0, count: 0, values: [] as string[] })),
  }));

  preview({ marks, catalog }: Batch): boolean {
    const withFrames = this.#processesWithFrames;
    for (const mark of marks) if (mark.type === 'frame') withFrames.add(mark.process);
    return catalog.processes.some((process) => process.submissions > 0 && !withFrames.has(process));
  }

  of({ track, name, frame, submitNs }: WorkRow): string {
    const queue = this.#queues.of(track);
    const hasFrames = frame > 0 || this.#processesWithFrames.has(track.process);
    if (hasFrames ? frame > queue.frame : submitNs > queue.submitNs) {
      queue.frame = frame;
      queue.submitNs = submitNs;
      queue.round++;
    }
    const runs = queue.runs.of(name.text);
    runs.count = runs.round === queue.round ? runs.count + 1 : 1;
    runs.round = queue.round;
    return (runs.values[runs.count - 1] ??= `${name.text} #${runs.count}`);
  }
}

/** The line that called the function which holds the launching line. Code outside all functions has only its own. */
function callerOfHelper({ ownLines }: Stack): SourceLocation | undefined {
  return ownLines[1] ?? ownLines[0];
}

class LineKey implements Key {
  readonly #lines = new Map<string, SourceLocation>();
  readonly #value = memoize((caller: SourceLocation) => {
    const value = formatLocation(caller);
    this.#lines.set(value, caller);
    return value;
  });
  readonly unknown = {
    value: NO_STACK,
    advice:
      'The trace has no stacks. Record it with "gpu-tracer run --stacks", or with the option stacks. Only work that ' +
      'JavaScript itself encodes or draws gets one, so for onnxruntime and llama.cpp use --by zone.',
  };

  constructor(
    private readonly lineOf: (stack: Stack) => SourceLocation | undefined,
    readonly onRequest?: true,
  ) {}

  of({ stack }: WorkRow): string {
    if (!stack) return NO_STACK;
    const line = this.lineOf(stack);
    return line ? this.#value(line) : ONLY_LIBRARIES;
  }

  rowNames(): Map<string, string> {
    const lines = [...this.#lines];
    const files = shortFileNames(lines.map(([, { file }]) => file));
    return new Map(lines.map(([value, caller]) => [value, formatLocation(caller, files.get(caller.file))]));
  }
}

const ZONE_KEY: Key = {
  of: (zone) => zone.enclosing?.text ?? (zone.enclosingKey === SEVERAL_WINDOWS ? SEVERAL_ZONES : NO_ZONE),
  namesScopes: true,
  unknown: {
    value: NO_ZONE,
    advice:
      'No GPU work lies in a zone or a label. Put tracer.zone() or pushDebugGroup() around it, or record it with ' +
      '"gpu-tracer run --stacks" and use --by line.',
  },
};

const KEYS = {
  /** Their name. By this key alone, zones of every kind have rows. */
  name: (): Key => ({ of: ({ name }) => name.text, followsName: true }),
  /** The kernel that they ran. */
  kernel: (): Key => new KernelKey(),
  /** Their name and their workgroup counts. */
  shape: (): Key => new ShapeKey(),
  /** Their name, and their place among the runs of that name in the frame. Without frames, in the submit. */
  position: (): Key => new PositionKey(),
  /** The innermost zone or label around them. */
  zone: (): Key => ZONE_KEY,
  /** The line of the program that launched them. It needs the option `stacks`. */
  line: (): Key => new LineKey(({ caller }) => caller),
  /** The line that called the helper which launched them. It needs `stacks` too. */
  caller: (): Key => new LineKey(callerOfHelper, true),
  kind: (): Key => ({ of: ({ kind }) => KINDS[kind], onRequest: true }),
  /** Whether they copied from the host, to it, or within the device. */
  direction: (): Key => ({ of: ({ direction }) => direction ?? NO_DIRECTION, onRequest: true }),
  frame: (): Key => ({ of: ({ frame }) => frame, onRequest: true }),
  queue: (): Key => ({ of: ({ track }) => track.queue?.name ?? null, onRequest: true }),
  process: (): Key => ({ of: ({ process }) => processLabel(process), onRequest: true }),
};

/** What the zones in one row of a summary have in common, such as their 'name', their 'kernel' or their 'zone'. */
export type SummaryKey = keyof typeof KEYS;

export const KEY_NAMES = Object.keys(KEYS) as SummaryKey[];

export function createKey(name: SummaryKey): Key {
  return KEYS[name]();
}

/** Whether these keys give the default table, which has rows for all kinds of zone. */
export function isByName(by: readonly unknown[]): boolean {
  return by.length === 1 && by[0] === 'name';
}
