// What each limit is called, and what to do about it, whether it is known from a replay or from a GPU's counters.

export type LimitType =
  | 'bandwidth'
  | 'arithmetic'
  | 'scatteredAccess'
  | 'tooLittleWork'
  | 'divergence'
  | 'contention'
  | 'boundsChecks';

export const TITLES: Record<LimitType, string> = {
  bandwidth: 'Bandwidth',
  arithmetic: 'Arithmetic',
  scatteredAccess: 'Scattered access',
  tooLittleWork: 'Too little work',
  divergence: 'Divergence',
  contention: 'Contention',
  boundsChecks: 'Bounds checks',
};

/** From this share of a peak on, only less work will help. */
export const NEAR_PEAK = 0.8;

const FEWER_BYTES =
  'Move fewer bytes: use f16 or packed values, or merge the kernel with the one that makes its input or takes its output.';

/** `shareOfPeak` is that of the memory's bandwidth, if it is known. */
export const fewerBytes = (shareOfPeak = 1): string =>
  FEWER_BYTES +
  (shareOfPeak < NEAR_PEAK ? ' To get nearer the peak, let each invocation move a vec4 or more.' : '');

export const fewerReads = (isTiled: boolean): string =>
  'Use each value more often for one read: let an invocation compute several outputs from it, ' +
  `${isTiled ? '' : 'share a tile in workgroup memory, '}and read vec4s.`;

export const LESS_ARITHMETIC =
  'Do less arithmetic: move what does not change out of loops, keep results that are needed again, and use f16 or ' +
  'cheaper functions where they are exact enough.';

export const NEIGHBOURING_ADDRESSES =
  'Let the x of the invocation id run along memory: swap x and y, keep each field in an array of its own, sort the ' +
  'indices, or pass a tile through workgroup memory.';

export const SAME_PATHS =
  'Put invocations that take the same path next to each other: sort or compact the items, or give the rare path a dispatch of its own.';

export const MORE_WORKGROUPS =
  'Divide the work among more invocations and workgroups, also if their results must be combined in a second dispatch. ' +
  'If there is no more work, do several such jobs in one dispatch.';
