// Finds the lines of the program from the few calls that have a stack.

import { Action } from '../format/records';
import type { HostSpan } from '../model/catalog';
import { libraryOf, stackFrom } from '../model/stacks';
import type { SourceLocation } from '../model/types';
import { Tally } from '../stats/tally';
import { LazyMap } from '../util/lazy-map';

export interface Site extends Partial<Omit<SourceLocation, 'function'>> {
  /** The package that made the call, if the program's line only led to it. */
  library?: string;
}

export function siteAt(place: SourceLocation | undefined): Site {
  return place ? { file: place.file, line: place.line, ...(place.column && { column: place.column }) } : {};
}

/** The sites of some calls. */
export class Sites {
  readonly #lines = new Tally<SourceLocation | undefined>();
  readonly #libraries = new Map<SourceLocation | undefined, string | undefined>();

  add({ process, use, stack: innermost }: HostSpan, weight = 1): void {
    const stack = stackFrom(process, use?.site ?? innermost);
    if (!stack?.running) return;
    this.#lines.add(stack.caller, weight);
    this.#libraries.set(stack.caller, libraryOf(stack.running));
  }

  /** The line that most of them came from. A stack that has none, as one of a library's timer, counts last. */
  commonest(): Site {
    const ranked = this.#lines.ranked().filter(([, weight]) => weight > 0);
    if (ranked.length === 0) return {};
    const [place] = ranked.find(([each]) => each) ?? ranked[0];
    const library = this.#libraries.get(place);
    return { ...siteAt(place), ...(library && { library }) };
  }
}

/** Where each kernel was first dispatched or drawn with, and where each labelled render pass was encoded. */
export class LaunchSites {
  readonly #byName = new LazyMap((_: string) => new Sites());

  add(span: HostSpan): void {
    const { action, label, site } = span.use ?? {};
    if (site && label && (action === Action.Launch || action === Action.Draw))
      this.#byName.of(label.text).add(span);
  }

  /** `inner` names a part of that work, whose own line is better if it has one. */
  of(name: string, inner = name): Site {
    return (this.#byName.get(inner) ?? this.#byName.get(name))?.commonest() ?? {};
  }
}
