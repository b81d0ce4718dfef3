// The simulated driver as a GPU on which the layer measures timestamps, and on which they cost something.
const TIMESTAMP_NS = 1400;
const NVIDIA = 0x10de;

const COSTLY = { vendor: NVIDIA, timestampNs: TIMESTAMP_NS };

const rowOf = (rows, name) => rows.find((row) => row.name === name);

module.exports = { COSTLY, TIMESTAMP_NS, rowOf };
