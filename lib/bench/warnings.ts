// Warnings about conditions that make a measurement unreliable.

import { GpuTracerError } from '../util/errors';
import { formatDuration, formatPercent } from '../util/text';
import { estimateMedian, estimateRatio, margin, median } from '../stats/estimate';
import type { SampleSeries } from './sample-series';

/** Work shorter than this gets a warning, because the timestamps around a submission take 1 to 2 µs themselves. */
const SHORT_NS = 10_000;
/** Drift during the benchmark run, or an uncertainty of the median, gets a warning above this fraction. */
const NOTABLE = 0.02;

export function noWorkMessage(attached: boolean, subject = 'The iteration'): string {
  return attached
    ? `${subject} submitted no GPU work. Make sure that it submits before it returns or its promise resolves, ` +
        'and that the tracer is created before the device.'
    : `${subject} submitted no GPU work in a zone. With the option vulkan, put its commands in a zone, and ` +
        'submit them through tracer.submit().';
}

/** The error for work of our own on the program's WebGPU device that never reached the tracer. */
export function unseenDeviceError(what: string, attached: boolean): GpuTracerError {
  return new GpuTracerError(
    'ERR_NO_GPU_WORK',
    attached
      ? `${what} ran no GPU work that the tracer saw. Create the tracer before the WebGPU device, and pass a device ` +
          'that it traces and that has not been destroyed or lost.'
      : `${what} runs on a WebGPU device, which a tracer with the option vulkan does not see. With that option, ` +
          'pass a function of your own as coldCache, and the figures { gbPerSecond, gflops } as peak.',
  );
}

function drift(samples: readonly number[]): string | undefined {
  const third = Math.floor(samples.length / 3);
  if (third < 3) return undefined;
  const change = estimateRatio(samples.slice(0, third), samples.slice(-third));
  if (Math.abs(change.log) < Math.max(NOTABLE, margin(change))) return undefined;
  return (
    `The time drifted ${change.log > 0 ? 'up' : 'down'} by ${formatPercent(Math.abs(Math.expm1(change.log)))} ` +
    'during the measurement. Raise maxTimeMs to warm up for longer, or compare with measureInterleaved().'
  );
}

function timeWarnings(samples: readonly number[], attached: boolean): (string | false | undefined)[] {
  if (samples.length === 0) return [];
  const medianNs = median(samples);
  if (medianNs === 0) return [noWorkMessage(attached)];
  const idle = samples.filter((sample) => sample === 0).length;
  const estimate = estimateMedian(samples);
  const noise = margin(estimate);
  return [
    idle > 0 && `${idle} iterations submitted no GPU work, and count as 0.`,
    (medianNs < SHORT_NS || estimate.timerError > NOTABLE / 4) &&
      `At ${formatDuration(medianNs)} the work is too short for the timer: the cost and the resolution of the ` +
        'timestamps distort the result. Put several dispatches in each submission.',
    drift(samples),
    noise > NOTABLE &&
      noise > estimate.timerError &&
      'The samples are too few or too noisy to determine the median within 2%. ' +
        'Raise maxTimeMs, and keep other programs ' +
        'off the GPU.',
  ];
}

export function warningsOf(series: SampleSeries, attached: boolean): string[] {
  const { gpuNs, incomplete, throttled, alwaysThrottled, hasInnerTimestamps } = series;
  const stillWarm = [...series.warmDevices].join(', ');
  return [
    incomplete > 0 &&
      `${incomplete} iterations had dropped zones, and are left out. tracer.stats().warnings says why.`,
    throttled > 0 && `The GPU was throttled during ${throttled} iterations, which are left out.`,
    alwaysThrottled &&
      'The GPU was throttled for too much of the run to leave those iterations out, so the result includes them. ' +
        'Let the GPU cool, or raise maxTimeMs.',
    hasInnerTimestamps &&
      'The measured work had timestamps around single dispatches, which slow it down. Record command buffers ' +
        'inside the iteration, and make sure that no other tracer asks for a finer detail than "submit".',
    stillWarm !== '' &&
      `The option coldCache ran nothing on "${stillWarm}", so the caches there were warm. Pass the device that does ` +
        'the work.',
    ...timeWarnings(gpuNs, attached),
  ].filter((warning) => typeof warning === 'string');
}
