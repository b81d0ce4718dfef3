// Counts the draws of each render pass, with those of the bundles that it executes.

import { createSideTable } from '../../../util/side-table';
import { type Method, wrapMethod } from '../../../util/wrap-method';
import { DRAWS } from '../api';
import { after, EVERY_OBJECT, intercept, oncePerClass } from '../intercept';
import { tracingTime } from '../tracing-time';

/** `callee` is the function that the program called. */
export interface DrawListener {
  afterDraw(callee: Method): void;
}

interface Tally {
  count: number;
  listener: DrawListener | undefined;
}

/** By the pass, by a bundle's encoder, and then by the bundle. */
const tallies = createSideTable<Tally>();

function tallyOf(object: object): Tally {
  let tally = tallies.get(object);
  if (!tally) tallies.set(object, (tally = { count: 0, listener: undefined }));
  return tally;
}

export const drawsOf = (object: unknown): number => tallies.get(object)?.count ?? 0;

export function listenToDraws(pass: object, listener: DrawListener | undefined): void {
  tallyOf(pass).listener = listener;
}

/** Takes a render pass or a render bundle's encoder. From now on, the draws of its class are counted. */
export const countDrawsOf = oncePerClass((prototype) => {
  // A program may make little but such calls, so they take a shorter way than intercept() has.
  for (const name of DRAWS) {
    wrapMethod(
      prototype,
      name,
      (original) =>
        function callee(...args) {
          tracingTime.calls++;
          const result = original.apply(this, args);
          const tally = tallyOf(this);
          tally.count++;
          tally.listener?.afterDraw(callee);
          return result;
        },
    );
  }
  intercept(prototype, EVERY_OBJECT, {
    executeBundles: after((_, [bundles], __, pass) => {
      for (const bundle of Array.isArray(bundles) ? bundles : []) tallyOf(pass).count += drawsOf(bundle);
    }),
    finish: after((_, __, bundle, encoder) => bundle && tallies.set(bundle, tallyOf(encoder))),
  });
});
