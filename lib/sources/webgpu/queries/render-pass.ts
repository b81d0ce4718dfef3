import { DropReason } from '../../../format/records';
import { createSideTable } from '../../../util/side-table';
import { type Labelled, type Pass } from '../api';
import { DRAW } from '../details';
import { after, intercept, oncePerClass } from '../intercept';
import { countDrawsOf, drawsOf } from '../usage/draw-counts';
import { asTracer, inProgramCalls } from './own-calls';
import { addName, type BegunPass, type Recording } from './recording';
import { source } from './source';
import { timeRenderPassCalls } from './timed-classes';

/** What a render pass or a render bundle holds. */
interface Contents {
  readonly pipelines: Set<Labelled>;
}

const passes = createSideTable<Contents & { begun: BegunPass; recording: Recording }>();
/** By the bundle's encoder, and then by the bundle. */
const bundles = createSideTable<Contents>();

const setPipeline = after(({ pipelines }: Contents, [pipeline]) => pipelines.add(pipeline as Labelled));

const wrapClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(passes), {
    setPipeline,
    executeBundles: after((pass, [list]) => {
      for (const bundle of Array.isArray(list) ? (list as object[]) : [])
        bundles.get(bundle)?.pipelines.forEach((pipeline) => pass.pipelines.add(pipeline));
    }),
    end({ recording, begun: { work, ownWrites, label }, pipelines }, { original, self, args }) {
      const result = original.apply(self, args);
      passes.set(self, undefined);
      recording.hasOpenPass = false;
      const [text, draws] = [label(), drawsOf(self)];
      if (text) addName(work, { text, id: source.definitions.name(text) });
      for (const pipeline of text ? [] : pipelines)
        addName(work, source.definitions.nameOfPipeline(pipeline, recording.wanted.shaders));
      if (recording.wanted.detail >= DRAW && draws > 0) recording.addUntimed(DropReason.OnlyPasses, draws);
      if (ownWrites && !recording.finished) asTracer(() => recording.copyOwnTimestamps(work, ownWrites));
      return result;
    },
  }),
);

export function watchRenderPass(recording: Recording, pass: Pass, begun: BegunPass): void {
  timeRenderPassCalls(pass);
  countDrawsOf(pass);
  wrapClassOf(pass);
  begun.work.windows = source.encodingWindows();
  recording.addWork(begun.work);
  passes.set(pass, { begun, recording, pipelines: new Set() });
}

const wrapBundleClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(bundles), {
    setPipeline,
    finish: after((contents, _, bundle) => bundles.set(bundle, contents)),
  }),
);

export function watchBundleEncoder(encoder: object): void {
  countDrawsOf(encoder);
  wrapBundleClassOf(encoder);
  bundles.set(encoder, { pipelines: new Set() });
}
