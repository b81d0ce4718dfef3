// Puts the traces of several hosts on one clock. Each host's hrtime counts from its own boot.

import type { Catalog } from '../model/catalog';

/**
 * If the boot times of two traces differ by more than this, their host has rebooted or they are from different hosts.
 */
const SAME_CLOCK_NS = 1_000_000_000n;

interface Clock {
  host: string;
  label: string;
  wallOffsetNs: bigint;
}

/**
 * Sets each catalog's `shiftNs`, and if there are several hosts its `hostLabel`. Traces of one host keep their exact
 * distance. The common clock is that of the host which has been up longest, so that no time is negative.
 */
export function lineUp(catalogs: readonly Catalog[]): void {
  const clocks: Clock[] = [];
  const clockOf = new Map<Catalog, Clock>();
  for (const catalog of catalogs) {
    if (catalog.processes.length === 0) continue;
    const [{ host, wallOffsetNs }] = catalog.processes;
    const namesakes = clocks.filter((clock) => clock.host === host);
    let clock = namesakes.find((each) => distance(each.wallOffsetNs, wallOffsetNs) <= SAME_CLOCK_NS);
    if (!clock) {
      const label = (host || 'unnamed') + (namesakes.length > 0 ? ` #${namesakes.length + 1}` : '');
      clocks.push((clock = { host, label, wallOffsetNs }));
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

function distance(a: bigint, b: bigint): bigint {
  return a > b ? a - b : b - a;
}
