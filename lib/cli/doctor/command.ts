import { type DeviceDiagnosis, diagnose, type Diagnosis, type FamilyDiagnosis } from './diagnosis';
import type { GpuMetricsDiagnosis } from './gpu-metrics';
import { alignColumns } from '../../outputs/table';
import { formatCounted, formatDuration, formatQuantity, printable } from '../../util/text';
import { type Command, parse, usageError } from '../command';

const SYNTAX = {
  usage: 'gpu-tracer doctor [--json]',
  flags: { json: { help: 'Print the findings as JSON.' } },
};

const NO_GPU_METRICS = "--gpu-metrics needs Linux, and a GPU of NVIDIA's with its CUDA driver.";

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function familyCells({ family, kinds, count, timestampBits, timing }: FamilyDiagnosis): string[] {
  const zone = timing?.zone;
  return [
    `${family}`,
    kinds.join(', '),
    `${count}`,
    `${timestampBits} bits`,
    zone ? `${timing.clock} ±${formatDuration(timing.clockErrorNs)}` : '',
    zone
      ? `${formatDuration(zone.endNs - zone.startNs)} of ${formatDuration(timing.hostNs)}`
      : timing
        ? 'not timed'
        : 'not tried',
  ];
}

function deviceLines(device: DeviceDiagnosis): string[] {
  const has = (feature: boolean): string => (feature ? 'yes' : 'no');
  const { hostQueryReset, calibratedTimestamps } = device.features;
  const counters = device.counters.map(({ name, value, unit }) => `${name} ${formatQuantity(value, unit)}`);
  return [
    printable(device.name),
    ...indented([
      [device.type, `Vulkan ${device.apiVersion}`, printable(device.driver)].filter(Boolean).join(', '),
      `Host query reset: ${has(hostQueryReset)}. Calibrated timestamps: ${has(calibratedTimestamps)}.`,
      `Counters: ${counters.join(', ') || 'none'}`,
      ...alignColumns(
        [
          ['family', 'kinds', 'queues', 'timestamps', 'clock', 'GPU time of host time'],
          ...device.queues.map(familyCells),
        ],
        2,
      ),
    ]),
  ];
}

function gpuMetricsLines({ device, metrics, missing, problem }: GpuMetricsDiagnosis): string[] {
  const lacks = missing.length > 0 ? ` It lacks ${missing.join(', ')}.` : '';
  return [
    device ? `GPU metrics on ${printable(device)}` : 'GPU metrics',
    `  ${problem ? printable(problem) : `--gpu-metrics samples ${formatCounted(metrics.length, 'counter')}.${lacks}`}`,
  ];
}

function format({
  ok,
  loader,
  layer,
  drivers,
  devices,
  webgpu,
  cuda,
  gpuMetrics,
  problems,
  notes,
}: Diagnosis): string {
  const setup = [
    ['Loader', loader ? `Vulkan ${loader}` : 'none'],
    ['Layer', layer ?? 'none'],
    ...(drivers.length > 0 ? drivers : ['none']).map((driver, index) => [index > 0 ? '' : 'Drivers', driver]),
  ];
  const paragraphs = [
    layer ? alignColumns(setup, 2) : [],
    ...devices.map(deviceLines),
    webgpu
      ? [
          `WebGPU on ${printable(webgpu.adapter)}`,
          `  Its own timestamps gave a dispatch ${formatDuration(webgpu.gpuNs)}, of ${formatDuration(webgpu.hostNs)} on the host.`,
        ]
      : [],
    cuda
      ? [
          `CUDA on ${printable(cuda.device)}`,
          `  ${printable(cuda.cupti ?? 'CUPTI')} gave a fill ${formatDuration(cuda.gpuNs)}.`,
        ]
      : [],
    ...(gpuMetrics.length > 0 ? gpuMetrics.map(gpuMetricsLines) : [layer ? [NO_GPU_METRICS] : []]),
    notes.map((note) => `Note: ${printable(note)}`),
    problems.map((problem) => `Problem: ${printable(problem)}`),
    ok ? ['Tracing works here.'] : [],
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n');
}

async function main(args: string[]): Promise<number> {
  const parsed = parse(args, SYNTAX);
  if (!parsed) return 0;
  if (parsed.words.length > 0)
    throw usageError(`doctor takes no arguments, but was given "${parsed.words[0]}". Usage: ${SYNTAX.usage}`);
  const diagnosis = await diagnose();
  console.log(parsed.flags.json ? JSON.stringify(diagnosis, null, 2) : format(diagnosis));
  return diagnosis.ok ? 0 : 1;
}

export const command: Command = {
  summary: 'Checks that tracing works here, and says how to fix any problem.',
  main,
};
