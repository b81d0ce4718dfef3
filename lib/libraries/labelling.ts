// Who wants the layers of libraries labelled in this thread: `gpu-tracer run`, and the tracers that are open. Each
// library is hooked once, for all of them and for all copies of the package.

import { sharedBetweenCopies } from '../util/shared-between-copies';
import type { Note } from './watching';

interface Labelling {
  forRun: boolean;
  /** How many open tracers want labels, and how many of those see each dispatch through the Vulkan layer. */
  tracers: number;
  layerTracers: number;
  readonly hooked: Set<string>;
  /** One for each source that tracers have used. A source keeps a warning for the tracers that come later. */
  readonly notes: Map<string, Note>;
  /** Each is called before a tracer takes zones from its source. */
  readonly beforeRead: Set<() => void>;
}

export const labelling = sharedBetweenCopies<Labelling>('labelling.1', {
  forRun: false,
  tracers: 0,
  layerTracers: 0,
  hooked: new Set(),
  notes: new Map(),
  beforeRead: new Set(),
});

/** Calls `hook` unless this library has been hooked. */
export function hookOnce(library: string, hook: () => void): void {
  if (labelling.hooked.has(library)) return;
  labelling.hooked.add(library);
  hook();
}

export const noteForTracers: Note = (text) => labelling.notes.forEach((note) => note(text));

/** Returns the note for the hooks of `gpu-tracer run`. What reaches a tracer's source reaches the run's trace too. */
export function labelForRun(note: Note): Note {
  labelling.forRun = true;
  return (text) => (labelling.notes.size > 0 ? noteForTracers(text) : note(text));
}
