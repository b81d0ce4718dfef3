import { DEFAULT_FOLDER, DEFAULT_INTERVAL_MS, DEFAULT_MAX_FILES } from '../flight-recorder/limits';
import type { TriggerSettings } from '../flight-recorder/triggered-files';
import { checkBoolean, checkInteger, checkKeys, invalidOption } from '../util/check-arguments';
import { checkPath, checkPositive } from './common-options';
import type { TriggerOptions } from './types';

export type TriggerOptionSettings = TriggerSettings & Pick<TriggerOptions, 'onSave'>;

const KEYS = ['zoneMs', 'frameMs', 'deviceLost', 'folder', 'maxFiles', 'intervalMs', 'onSave'];

const limitNs = (what: string, ms: unknown = Infinity): number =>
  1e6 * checkPositive(`triggers.${what}`, ms, 'milliseconds');

export function checkTriggers({
  triggers,
  keep,
}: Record<string, unknown>): TriggerOptionSettings | undefined {
  if (triggers === undefined) return undefined;
  if (keep === false)
    throw invalidOption('keep', keep, 'limits or nothing, because triggers save what is kept');
  const given = checkKeys('triggers', triggers, KEYS);
  const { zoneMs, onSave, folder = DEFAULT_FOLDER, maxFiles = DEFAULT_MAX_FILES } = given;
  const isByName = Object.prototype.toString.call(zoneMs) === '[object Object]';
  if (onSave !== undefined && typeof onSave !== 'function')
    throw invalidOption('triggers.onSave', onSave, 'a function');
  return {
    zoneNs: limitNs('zoneMs', isByName ? undefined : zoneMs),
    namedZonesNs: new Map(
      Object.entries(isByName ? (zoneMs as object) : {}).map(([name, ms]) => [
        name,
        limitNs(`zoneMs.${name}`, ms),
      ]),
    ),
    frameNs: limitNs('frameMs', given.frameMs),
    deviceLost: checkBoolean('triggers.deviceLost', given.deviceLost, true),
    folder: checkPath('triggers.folder', folder, 'a folder'),
    maxFiles: checkInteger('triggers.maxFiles', maxFiles, 1, 100_000),
    intervalMs: checkInteger('triggers.intervalMs', given.intervalMs ?? DEFAULT_INTERVAL_MS, 0, 2 ** 40),
    onSave: onSave as TriggerOptions['onSave'],
  };
}
