// Puts the traces of several hosts on one clock. Each host's hrtime counts from its own boot.

import { basename, dirname, resolve } from 'node:path';
import { TRIGGERED_FILE } from '../format/file-names';
import type { Catalog } from '../model/catalog';

/**
 * If the boot times of two traces differ by more than this, their host has rebooted or they are from different hosts.
 */
const SAME_CLOCK_NS = 1_000_000_000n;

interface Clock {
  hostId: number;
  name: string;
  label: string;
  wallOffsetNs: bigint;
}

/**
 * Sets each catalog's `shiftNs`, and if there are several hosts its `hostLabel`. Traces of one host keep their exact
 * distance. The common clock is that of the host which has been up longest, so that no time is negative. A host
 * whose name is not in its trace is called after that, by its path in `paths`.
 */
export function lineUp(catalogs: readonly Catalog[], paths: readonly string[]): void {
  const clocks: Clock[] = [];
  const clockOf = new Map<Catalog, Clock>();
  for (const [index, catalog] of catalogs.entries()) {
    if (catalog.processes.length === 0) continue;
    const [{ host, hostId, wallOffsetNs }] = catalog.processes;
    let clock = clocks.find(
      (each) => each.hostId === hostId && distance(each.wallOffsetNs, wallOffsetNs) <= SAME_CLOCK_NS,
    );
    if (!clock) {
      const name = host || nameOfHost(paths[index]);
      const namesakes = clocks.filter((each) => each.name === name).length;
      clocks.push(
        (clock = { hostId, name, label: namesakes > 0 ? `${name} #${namesakes + 1}` : name, wallOffsetNs }),
      );
    }
    clockOf.set(catalog, clock);
  }
  if (clocks.length < 2) return;

  const bootNs = clocks.map((clock) => clock.wallOffsetNs).reduce((a, b) => (a < b ? a : b));
  for (const [catalog, { label, wallOffsetNs }] of clockOf) {
    catalog.shiftNs = wallOffsetNs - bootNs;
    catalog.hostLabel = label;
    for (const process of catalog.processes) process.hostLabel = label;
  }
}

/** The name of a file that a trigger saved says nothing of its host, but its folder may. */
function nameOfHost(path: string): string {
  const file = basename(path).replace(/(?<=\.gputrace)\.gz$/, '');
  return TRIGGERED_FILE.test(file) ? basename(dirname(resolve(path))) : file.replace(/\.gputrace$/, '');
}

function distance(a: bigint, b: bigint): bigint {
  return a > b ? a - b : b - a;
}
