import { DropReason } from '../format/records';

const EXPLANATIONS: Record<DropReason, string> = {
  [DropReason.None]: 'the trace gives no reason',
  [DropReason.Limit]:
    'more were in flight on one queue than maxPendingZones allows. Raise it, or choose a coarser detail',
  [DropReason.Simultaneous]:
    'they lie in a simultaneous-use command buffer, and either its queue family has several queues, on which its ' +
    'runs could overwrite each other, or they lie inside a render pass that it had reset no queries for. Create one ' +
    'queue in that family, or record it without VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT; its submissions are ' +
    'timed either way',
  [DropReason.NoResources]:
    'the driver could not create a query pool, fence or buffer, because memory ran out or the program closed the ' +
    "driver's file descriptors. Free some memory, or lower maxPendingZones",
  [DropReason.Placement]:
    'Vulkan allows no timestamp where they begin or end: around a suspended render pass, or in a subpass made of ' +
    'secondary command buffers. Nor is one safe before an unknown command that opens a buffer. Move them',
  [DropReason.UnsupportedQueue]:
    'their queue has no timestamps that can be used. Submit them to another queue',
  [DropReason.Protected]: 'they are protected work, which cannot be timed',
  [DropReason.Unfinished]:
    'their work never finished: the device was lost, or tracing ended first. Wait for the GPU before the program ends',
  [DropReason.Overwritten]:
    'their command buffer was submitted again before their times could be read: in the same vkQueueSubmit or, with ' +
    'the option vulkan, while it still ran. Submit it once at a time',
  [DropReason.Impossible]:
    'they have impossible timestamps, as when their work is invalid and never runs. Look for an error in a shader, a ' +
    'command or a submit. If there is none, the driver is at fault',
  [DropReason.Wrapped]:
    "their submission lasted longer than the queue's narrow timestamp counter can count. Submit shorter work",
  [DropReason.NoPeriod]:
    'the driver reports no timestamp period, and has no calibrated timestamps to measure it with',
  [DropReason.Tiled]:
    'this driver draws a render pass tile by tile, so single draws cannot be timed, nor labels or zones inside a ' +
    'pass. The pass as a whole is timed; to compare its draws, put them in passes of their own',
  [DropReason.Unpaired]: 'their beginning and their end did not both run on one queue',
  [DropReason.NotSampled]: 'a limit on the overhead left them out',
  [DropReason.OnlyPasses]:
    "WebGPU's timestamps time only passes and, on some devices, what is inside them, but never copies. A submission's " +
    'time runs from its first pass to its last, so it holds only the copies between those',
  [DropReason.OwnTimestamps]:
    "their pass cannot be split, or lacks one of its two timestamps, because it has timestampWrites of the program's " +
    'own or uses an experimental command. Turn those off while you trace',
  [DropReason.NoQueries]:
    "all the tracer's queries were taken by command buffers that had not been submitted. Submit sooner, or choose a " +
    'coarser detail',
  [DropReason.EncodedEarlier]:
    'their command buffers were begun before the tracer was created, and each counts as one zone. Create it earlier',
  [DropReason.DroppedByDriver]:
    "the driver's profiling library had no memory for their records. Free some memory, on the host and on the GPU",
  [DropReason.OtherProfiler]:
    'another profiler in the process took their records, in a way that cannot be shared. Run the program without it',
  [DropReason.UnknownLaunch]:
    'they are work launched by the GPU itself, of which the driver gives no record, or by a call that this release ' +
    'does not know. What outlasts the kernel that launched it is timed as a whole, where that can be done',
  [DropReason.NoRecord]:
    "the driver's profiling library does not record all their work. That holds for a prefetch of managed memory, for " +
    'conditional nodes once it has no more room for them, and for conditional nodes and work launched by the GPU in ' +
    'a graph that is older than the tracer. Create the tracer earlier, or use gpu-tracer run',
  [DropReason.OutOfOrder]:
    'their work ran wholly beside other work of its queue, so the time of the zone or label around it is unknown. ' +
    'The kernels themselves are timed',
  [DropReason.TooManyPasses]:
    'each would need a pass of its own, and this WebGPU loses its device if too many passes wait to be submitted. ' +
    'They are timed together with the rest of their pass. Submit sooner',
  [DropReason.UntracedDevice]:
    'their work may have gone to a device that is not traced, so they have no time. Another warning names the cause',
  [DropReason.NoTimer]:
    'this browser gives WebGL no timer queries, so the trace has counts and host times, but no GPU times. Chrome and ' +
    'Edge on a desktop have them, and other builds of Chromium with --enable-webgl-developer-extensions',
  [DropReason.Disjoint]:
    'the GPU reported a disjoint event while they ran, such as a change of its clock rate, which makes their times ' +
    'untrue. If it recurs, turn power saving off',
  [DropReason.ContextLost]:
    'their context was lost before their times could be read. Unless the page gave it up, look for a draw that takes ' +
    'seconds, or for too many contexts',
  [DropReason.UnknownKind]:
    'they are of a kind that this release does not know. Upgrade gpu-tracer to see them',
};

/** The warning for zones that have no time. A later release may write reasons that this one does not know. */
export function explainDrop(reason: DropReason): string {
  const explanation =
    EXPLANATIONS[reason] ?? 'this release does not know the reason that the trace gives. Upgrade gpu-tracer';
  return `Some zones were not timed: ${explanation}.`;
}
