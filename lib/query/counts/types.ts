/** What a program asked of the GPU. None of it depends on time. A count is null if the trace cannot tell it. */
export interface CountValues {
  submits: number | null;
  dispatches: number | null;
  draws: number | null;
  /** Those of direct dispatches. */
  invocations: number | null;
  /** These three are how many were created. */
  pipelines: number | null;
  buffers: number | null;
  textures: number | null;
  bytesUploaded: number | null;
  bytesReadBack: number | null;
  /** How often it waited for work that it had submitted since its last wait. */
  roundTrips: number | null;
  /** The most bytes that were created and not yet destroyed. */
  peakBytes: number | null;
}

export type CountName = keyof CountValues;

export const COUNT_NAMES: Record<CountName, { text: string; unit: 'count' | 'bytes' }> = {
  submits: { text: 'submits', unit: 'count' },
  dispatches: { text: 'dispatches', unit: 'count' },
  draws: { text: 'draws', unit: 'count' },
  invocations: { text: 'invocations', unit: 'count' },
  pipelines: { text: 'pipelines', unit: 'count' },
  buffers: { text: 'buffers', unit: 'count' },
  textures: { text: 'textures', unit: 'count' },
  bytesUploaded: { text: 'uploaded', unit: 'bytes' },
  bytesReadBack: { text: 'read back', unit: 'bytes' },
  roundTrips: { text: 'round trips', unit: 'count' },
  peakBytes: { text: 'peak alive', unit: 'bytes' },
};

export const ALL_COUNTS = Object.keys(COUNT_NAMES) as CountName[];

export function eachCount<Value>(valueOf: (name: CountName) => Value): Record<CountName, Value> {
  return Object.fromEntries(ALL_COUNTS.map((name) => [name, valueOf(name)])) as Record<CountName, Value>;
}

export interface FrameCounts extends CountValues {
  pid: number;
  frame: number;
}

export interface Counts extends CountValues {
  /** Each whole frame, up to the first 10,000 of a process. */
  frames: FrameCounts[];
  /** The median of each count over those frames. It is null without frames. */
  perFrame: CountValues | null;
}
