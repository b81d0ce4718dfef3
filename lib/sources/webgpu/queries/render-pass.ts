import { DropReason } from '../../../format/records';
import type { Labelled, Pass, TimestampWrites } from './api';
import { after, asTracer, intercept, oncePerClass } from './own-calls';
import { nameOfPipeline } from './pipeline-names';
import { DRAW, type Recording, type Work } from './recording';
import { source } from './source';

interface RenderPass {
  readonly recording: Recording;
  readonly work: Work;
  readonly isLabelled: boolean;
  readonly ownWrites: TimestampWrites | undefined;
}

const DRAWS = ['draw', 'drawIndexed', 'drawIndirect', 'drawIndexedIndirect'];

const passes = new WeakMap<object, RenderPass>();

const wrapClassOf = oncePerClass((prototype) =>
  intercept(prototype, passes, {
    setPipeline: after(({ recording, work, isLabelled }, [pipeline]) => {
      const name = !isLabelled && nameOfPipeline(pipeline as Labelled, recording.wanted.shaders);
      if (name) work.names.add(name);
    }),
    end({ recording, work, ownWrites }, { original, self, args }) {
      const result = original.apply(self, args);
      passes.delete(self);
      if (ownWrites && !recording.finished) asTracer(() => recording.copyOwnTimestamps(work, ownWrites));
      return result;
    },
  }),
);

/** Draws are only counted, so they are left alone until someone asks for them. */
const wrapDrawsOf = oncePerClass((prototype) => {
  const count = after(({ recording }: RenderPass) => {
    if (recording.wanted.detail >= DRAW) recording.addUntimed(DropReason.OnlyPasses);
  });
  intercept(prototype, passes, Object.fromEntries(DRAWS.map((name) => [name, count])));
});

/** Follows a pass that has just begun. `ownWrites` are the program's timestampWrites, if it gave any. */
export function watchRenderPass(
  recording: Recording,
  pass: Pass,
  work: Work,
  ownWrites?: TimestampWrites,
): void {
  wrapClassOf(pass);
  if (recording.wanted.detail >= DRAW) wrapDrawsOf(pass);
  const { label } = pass;
  if (label) work.names.add({ text: label, id: source.definitions.name(label) });
  work.windows = source.encodingWindows();
  recording.work.push(work);
  passes.set(pass, { recording, work, isLabelled: Boolean(label), ownWrites });
}
