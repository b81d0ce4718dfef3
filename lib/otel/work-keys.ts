import { entryPointOf, type Launch, LaunchTable } from '../model/launch';
import type { ZoneRow } from '../query/zone-row';
import { OTHER } from './kernel-totals';

/** Launches beyond this many distinct ones are counted together under {@link OTHER}. */
const MAX_LAUNCHES = 4096;

export interface WorkDescription {
  readonly name: string;
  readonly kernel?: string | undefined;
  readonly entryPoint?: string | undefined;
  readonly enclosing?: string | undefined;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

/** Gives the same key to the runs of one kernel that were launched in the same zone and from the same line. */
export class WorkKeys {
  readonly #launches = new Map<string, Launch>();
  readonly #keys = new LaunchTable(MAX_LAUNCHES, (launch) => {
    const { name, enclosing, caller } = launch;
    const key = JSON.stringify([
      name.text,
      name.kernel?.identity,
      enclosing?.text,
      caller?.file,
      caller?.line,
    ]);
    this.#launches.set(key, launch);
    return key;
  });

  of({ name, enclosing, stack }: ZoneRow): string {
    return this.#keys.get({ name, enclosing, caller: stack?.caller }) ?? OTHER;
  }

  describe(key: string): WorkDescription {
    const launch = this.#launches.get(key);
    if (!launch) return { name: OTHER };
    const { name, enclosing, caller } = launch;
    return {
      name: name.text,
      kernel: name.kernel?.identity,
      entryPoint: entryPointOf(name),
      enclosing: enclosing?.text,
      file: caller?.file,
      line: caller?.line,
    };
  }
}
