// Counts the draws of each render pass, with those of the bundles that it executes.

import { createSideTable } from '../../../util/side-table';
import { wrapMethod } from '../../../util/wrap-method';
import { DRAWS } from '../api';
import { after, EVERY_OBJECT, intercept, oncePerClass } from '../intercept';
import { tracingTime } from '../tracing-time';

/** By the pass, by a bundle's encoder, and then by the bundle. */
const counts = createSideTable<number>();

export const drawsOf = (object: unknown): number => counts.get(object) ?? 0;

/** Takes a render pass or a render bundle's encoder. From now on, the draws of its class are counted. */
export const countDrawsOf = oncePerClass((prototype) => {
  // A program may make little but such calls, so they take a shorter way than intercept() has.
  for (const name of DRAWS) {
    wrapMethod(
      prototype,
      name,
      (original) =>
        function (...args) {
          tracingTime.calls++;
          const result = original.apply(this, args);
          counts.set(this, drawsOf(this) + 1);
          return result;
        },
    );
  }
  intercept(prototype, EVERY_OBJECT, {
    executeBundles: after((_, [bundles], __, pass) => {
      for (const bundle of Array.isArray(bundles) ? bundles : [])
        counts.set(pass, drawsOf(pass) + drawsOf(bundle));
    }),
    finish: after((_, __, bundle, encoder) => bundle && counts.set(bundle, drawsOf(encoder))),
  });
});
