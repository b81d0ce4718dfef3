// The size of a texel in WebGL's formats. The driver may need more, for alignment.

const tableOf = (rows: Record<number, number[]>): Map<unknown, number> =>
  new Map(Object.entries(rows).flatMap(([value, keys]) => keys.map((key) => [key, Number(value)])));

/** By a format such as RED or RG_INTEGER. The others have one channel. */
const CHANNELS = tableOf({
  2: [0x190a, 0x8227, 0x8228],
  3: [0x1907, 0x8c40, 0x8d98],
  4: [0x1908, 0x8c42, 0x8d99],
});
/** By a type such as FLOAT. */
const CHANNEL_BYTES = tableOf({
  1: [0x1400, 0x1401],
  2: [0x1402, 0x1403, 0x140b, 0x8d61],
  4: [0x1404, 0x1405, 0x1406],
});
/** By a type such as UNSIGNED_SHORT_5_6_5, which holds a whole texel. The others take four bytes. */
const PACKED_BYTES = tableOf({ 2: [0x8033, 0x8034, 0x8363], 8: [0x8dad] });
/** By a sized format such as RGBA16F. The others take four bytes. */
const SIZED_BYTES = tableOf({
  0.5: [
    0x83f0, 0x83f1, 0x8c4c, 0x8c4d, 0x8d64, 0x8dbb, 0x8dbc, 0x9270, 0x9271, 0x9274, 0x9275, 0x9276, 0x9277,
  ],
  1: [
    0x8229, 0x8231, 0x8232, 0x8d48, 0x8f94, 0x83f2, 0x83f3, 0x8c4e, 0x8c4f, 0x8dbd, 0x8dbe, 0x8e8c, 0x8e8d,
    0x8e8e, 0x8e8f, 0x9272, 0x9273, 0x9278, 0x9279, 0x93b0, 0x93d0,
  ],
  2: [0x8056, 0x8057, 0x81a5, 0x822b, 0x822d, 0x8233, 0x8234, 0x8237, 0x8238, 0x8d62, 0x8f95],
  3: [0x8051, 0x8c41],
  6: [0x881b],
  8: [0x8230, 0x823b, 0x823c, 0x881a, 0x8cad, 0x8d76, 0x8d88],
  12: [0x8815],
  16: [0x8814, 0x8d70, 0x8d82],
});

export function bytesOfTexel(format: unknown, type: unknown): number {
  const channelBytes = CHANNEL_BYTES.get(type);
  return channelBytes ? channelBytes * (CHANNELS.get(format) ?? 1) : (PACKED_BYTES.get(type) ?? 4);
}

export const bytesOfSizedTexel = (format: unknown): number => SIZED_BYTES.get(format) ?? 4;
