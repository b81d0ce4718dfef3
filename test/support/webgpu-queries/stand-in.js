// Makes a real WebGPU behave as another one is known to.

/** Calls `change` with the timestamps of each buffer that the tracer reads back. `buffer` is any buffer. */
function changeTimestamps(buffer, change) {
  const prototype = Object.getPrototypeOf(buffer);
  const { getMappedRange } = prototype;
  prototype.getMappedRange = function (...args) {
    const range = getMappedRange.apply(this, args);
    if (this.label !== 'gpu-tracer') return range;
    const values = new BigUint64Array(range).slice();
    change(values);
    return values.buffer;
  };
}

/** After `room` query sets, each further one is invalid, as on Metal. `device` is any device. */
function limitQuerySets(device, room) {
  const prototype = Object.getPrototypeOf(device);
  const { createQuerySet } = prototype;
  prototype.createQuerySet = function (descriptor) {
    return createQuerySet.call(this, room-- > 0 ? descriptor : { ...descriptor, count: 1e6 });
  };
}

module.exports = { changeTimestamps, limitQuerySets };
