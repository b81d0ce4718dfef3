// A tracer's part in the labels of libraries, in Node and in a page alike.

import { currentLayer } from '../libraries/current-layer';
import { labelling } from '../libraries/labelling';
import type { Session } from '../sources/common/session';
import { DETAILS } from '../format/records';
import type { Detail } from '../model/types';
import { loadQueries } from '../sources/webgpu/queries/first-copy';
import type { CommonSettings } from './common-options';

export const wantsLabels = ({ names, detail }: CommonSettings, leastDetail: Detail = 'barrier'): boolean =>
  names && DETAILS.indexOf(detail) >= DETAILS.indexOf(leastDetail);

/** Has `action` precede each call of a method of this one session. */
export function before(
  session: Session,
  method: 'collect' | 'submitted' | 'close',
  action: () => void,
): void {
  const original = session[method].bind(session);
  Object.defineProperty(session, method, { value: () => (action(), original()), configurable: true });
}

/** A hook may be holding zones back until it has their names, even from a tracer that wants none. */
export const announceRead = (): void => labelling.beforeRead.forEach((listener) => listener());

/** Every wait of a tracer begins with submitted(). */
export function announceReads(session: Session): void {
  for (const method of ['collect', 'submitted', 'close'] as const) before(session, method, announceRead);
}

/** Keeps the hooks' labels on until the session closes. */
export function keepLabelsOn(session: Session): void {
  const count = (change: number): void => {
    labelling.tracers += change;
    currentLayer.isOff = labelling.tracers === 0 && !labelling.forRun;
  };
  count(1);
  before(session, 'close', () => count(-1));
}

/** The same for a tracer that uses the queries of WebGPU or WebGL. */
export function keepLabelsOnForQueries(session: Session): void {
  announceReads(session);
  labelling.notes.set('queries', (text) => loadQueries().source.warn(0, text));
  keepLabelsOn(session);
}
