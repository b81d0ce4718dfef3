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

/** Makes each copy take `factor` times as long, as lavapipe's may on a busy machine. Call it before the first encoder. */
function slowDownCopies({ GPUCommandEncoder: { prototype } }, factor) {
  const { copyBufferToBuffer } = prototype;
  prototype.copyBufferToBuffer = function (...args) {
    for (let i = 0; i < (this.label === 'gpu-tracer' ? 1 : factor); i++) copyBufferToBuffer.apply(this, args);
  };
}

/**
 * Plays wgpu on Metal, as its issues 9414 and 8047 describe it. A resolve gives what was there before unless the GPU has
 * been waited for since the last pass, and too many passes that wait to be submitted are fatal. `device` is any device.
 */
function playWgpuOnMetal(device) {
  Object.defineProperties(process, { platform: { value: 'darwin' }, arch: { value: 'arm64' } });
  const [encoder, queue] = [device.createCommandEncoder(), device.queue].map(Object.getPrototypeOf);
  const { beginComputePass, resolveQuerySet } = encoder;
  const { submit, onSubmittedWorkDone } = queue;
  let [unsubmitted, isRunning] = [0, false];
  encoder.beginComputePass = function (...args) {
    if (++unsubmitted > 1300) throw new Error('The device is lost.');
    isRunning = true;
    return beginComputePass.apply(this, args);
  };
  encoder.resolveQuerySet = function (...args) {
    if (!isRunning) resolveQuerySet.apply(this, args);
  };
  queue.submit = function (...args) {
    unsubmitted = 0;
    return submit.apply(this, args);
  };
  // Deno blocks in this call.
  queue.onSubmittedWorkDone = function () {
    isRunning = false;
    return onSubmittedWorkDone.call(this);
  };
}

module.exports = { changeTimestamps, limitQuerySets, playWgpuOnMetal, slowDownCopies };
