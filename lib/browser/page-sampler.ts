// `run --cpu`. lib/page/profiles.ts runs V8's profiler in each document and Worker that has a device, and this takes
// the profiles.

import { LazyMap } from '../util/lazy-map';
import type { Realm } from './realm';
import type { PageScripts } from './page-scripts';
import { RealmSamples } from './realm-samples';
import { ignore } from './session';
import type { Target } from './target';

/** The binding's name, the sender, and the profile's start on the trace's clock. The page may have profiles of its own. */
const TITLE = /^(\w+) (\d+) (\d+)$/;

export class PageSampler {
  readonly #samples = new LazyMap((realm: Realm) => new RealmSamples(realm, this.scripts));

  constructor(
    private readonly binding: string,
    private readonly scripts: PageScripts,
    private readonly realmOf: (sender: number) => Realm | undefined,
  ) {}

  /** Call it before the target runs. */
  watch(target: Target): void {
    target.session.on('Profiler.consoleProfileFinished', ({ title = '', profile }) => {
      const [, binding, sender, startNs] = TITLE.exec(title) ?? [];
      const realm = binding === this.binding ? this.realmOf(Number(sender)) : undefined;
      if (realm?.target === target && realm.hasDevice) this.#samples.of(realm).add(profile, Number(startNs));
    });
    target.session.send('Profiler.enable').catch(ignore);
  }

  /** Call it once the recorders have stopped. */
  async finish(realms: readonly Realm[]): Promise<void> {
    await Promise.all(
      realms.filter(({ hasDevice }) => hasDevice).map((realm) => this.#samples.of(realm).finish()),
    );
  }
}
