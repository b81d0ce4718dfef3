import { DropReason, Kind } from '../../../format/records';
import { createSideTable } from '../../../util/side-table';
import { type GpuBuffer, MAP_READ, type Pass, type PassDescriptor } from '../api';
import { after, type Handler, intercept, oncePerClass } from '../intercept';
import { watchComputePass } from './compute-pass';
import { COPIES, type Copy, mostTimeOfCopy } from './copy-sizes';
import { host } from './host';
import { labelOf } from './labels';
import { asTracer, inProgramCalls, withMember } from './own-calls';
import type { Recording } from './recording';
import { watchRenderPass } from './render-pass';
import { source } from './source';

const encoders = createSideTable<Recording>();

/** The recording of each command buffer, and null once that has been submitted. */
export const commandBuffers = createSideTable<Recording | null>();

/** A window needs the times of its work. A render pass is known by its place, because its name is not yet. */
function skipsPass(recording: Recording, kind: Kind): boolean {
  if (!recording.maySkipPass || source.windowTrackers.length > 0) return false;
  if (kind !== Kind.RenderPass) return true;
  return !recording.mayTimeDraws && !recording.timing.sampler.isRare(0, recording.work.length);
}

function beginPass(kind: Kind, watch: typeof watchRenderPass): Handler<Recording> {
  return (recording, { original, self, args, callee }) => {
    const descriptor = args[0] as PassDescriptor | undefined;
    // WebGPU refuses anything else with an error of its own.
    if (descriptor !== undefined && typeof descriptor !== 'object') return original.apply(self, args);
    const writes = descriptor?.timestampWrites;
    // Deno throws for null.
    if (writes === null && host.isDeno) return original.apply(self, args);
    const given = writes ?? undefined;
    const work = recording.newWork(kind);
    if (!given && skipsPass(recording, kind)) work.reason = DropReason.NotSampled;
    const pass = (
      given || work.reason === DropReason.NotSampled
        ? original.apply(self, args)
        : recording.withQueries(work, (ours) =>
            original.apply(self, ours ? [withMember(descriptor, 'timestampWrites', ours)] : args),
          )
    ) as Pass;
    recording.hasOpenPass = true;
    if (kind === Kind.RenderPass && recording.wanted.stacks)
      work.stack = asTracer(() => source.stacks.capture(callee));
    // The program may change its descriptor before the pass ends.
    const ownWrites = given && {
      querySet: given.querySet,
      beginningOfPassWriteIndex: given.beginningOfPassWriteIndex,
      endOfPassWriteIndex: given.endOfPassWriteIndex,
    };
    watch(recording, pass, { work, ownWrites, label: labelOf(pass, descriptor) }, descriptor);
    return pass;
  };
}

/** Like after(), for a command that ends a row of passes. */
function closingRow(note: Parameters<typeof after<Recording>>[0]): Handler<Recording> {
  const handle = after(note);
  return (recording, call) => (recording.closeRow(), handle(recording, call));
}

function copy({ bytes, target: targetOf }: Copy): Handler<Recording> {
  return closingRow((recording, args) => {
    recording.addUntimed(DropReason.OnlyPasses);
    const target = targetOf?.(args) as GpuBuffer | undefined;
    if (target && target.usage & MAP_READ) recording.readTargets.push(target);
    recording.mostCopyNs += mostTimeOfCopy(bytes(args)) || Infinity;
    // This tells the open windows that they had work, so that none of them is given a time of 0.
    source.encodingWindows();
  });
}

const wrapClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(encoders), {
    beginComputePass: beginPass(Kind.Dispatch, watchComputePass),
    beginRenderPass: beginPass(Kind.RenderPass, watchRenderPass),
    ...Object.fromEntries(Object.entries(COPIES).map(([name, each]) => [name, copy(each)])),
    pushDebugGroup: after(({ labels }, [text]) => labels.push(String(text))),
    popDebugGroup: after(({ labels }) => labels.pop()),
    finish: closingRow((recording, _, buffer) => {
      recording.finished = true;
      encoders.set(recording.encoder, undefined);
      commandBuffers.set(buffer, recording);
    }),
  }),
);

export function watchEncoder(recording: Recording): void {
  wrapClassOf(recording.encoder);
  encoders.set(recording.encoder, recording);
}
