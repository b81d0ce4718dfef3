import { isNamedScope } from '../model/kinds';
import type { Dialect } from '../query/part/survey';
import type { Reading } from '../query/reading';
import { ZoneSelection } from '../query/zone-runs/selection';
import { slowestOf } from '../query/zone-runs/slowest';
import { ZoneRuns } from '../query/zone-runs/zone-runs';
import { GpuTracerError } from '../util/errors';
import { nearest, suggest } from '../util/nearest';
import { shortName } from '../util/text';

/** A message offers at most this many names. */
const MAX_NAMES = 12;

export interface ZoneRequest {
  readonly dialect: Dialect;
  readonly name: string;
  readonly slowest: boolean;
}

/** Reads to the end. It returns undefined if the traces hold no zones, which the usual output explains. */
export async function selectZones(
  reading: Reading,
  { dialect, name, slowest }: ZoneRequest,
  traceName: string,
): Promise<ZoneSelection | undefined> {
  const selection = new ZoneSelection();
  const runs = new ZoneRuns({
    name,
    onRun: (run) => void (slowest || selection.add(run, run.turns, run.innerIds)),
  });
  const [scopes, others] = [new Set<string>(), new Set<string>()];
  await reading.visit({
    beginBatch: (batch) => (selection.noteBatch(batch), runs.beginBatch(batch)),
    addZone: (zone) => ((isNamedScope(zone.kind) ? scopes : others).add(zone.name.text), runs.addZone(zone)),
  });
  runs.finish();
  if (reading.timedZones === 0) return undefined;
  const series = runs.series.get(name);
  const only = slowest && series ? slowestOf(series.slowRuns) : undefined;
  if (only) selection.add(only.run, only.host.turns, only.innerIds);
  if (selection.runs > 0) return selection.finish({ name, series, only, extent: reading.extent });

  const names = [...scopes, ...others];
  const offered = (scopes.size > 0 ? [...scopes] : names).slice(0, MAX_NAMES).map(shortName);
  const similar = nearest(name, names.slice(0, 10_000));
  throw new GpuTracerError(
    dialect.code,
    names.includes(name)
      ? `In ${traceName}, no zone called "${shortName(name)}" has a time of its own. Leave out ${dialect.spell('slowest')}.`
      : `In ${traceName}, no zone is called "${shortName(name)}". ${suggest(name, similar ? [shortName(similar)] : offered)}`,
  );
}
