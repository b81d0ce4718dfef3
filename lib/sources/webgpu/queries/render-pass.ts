import { DropReason } from '../../../format/records';
import { createSideTable } from '../../../util/side-table';
import { DRAWS, type Labelled, type Pass } from '../api';
import { DRAW } from '../details';
import { after, forEachOf, intercept, oncePerClass } from '../intercept';
import { asTracer, inProgramCalls } from './own-calls';
import { addName, type BegunPass, type Recording } from './recording';
import { source } from './source';

/** What a render pass or a render bundle holds. */
interface Contents {
  readonly pipelines: Set<Labelled>;
  draws: number;
}

const passes = createSideTable<Contents & { begun: BegunPass; recording: Recording }>();
/** By the bundle's encoder, and then by the bundle. */
const bundles = createSideTable<Contents>();

const setPipeline = after(({ pipelines }: Contents, [pipeline]) => pipelines.add(pipeline as Labelled));
const DRAW_HANDLERS = forEachOf(
  DRAWS,
  after((contents: Contents) => contents.draws++),
);

const wrapClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(passes), {
    setPipeline,
    executeBundles: after((pass, [list]) => {
      for (const bundle of Array.isArray(list) ? (list as object[]) : []) {
        const contents = bundles.get(bundle);
        contents?.pipelines.forEach((pipeline) => pass.pipelines.add(pipeline));
        pass.draws += contents?.draws ?? 0;
      }
    }),
    end({ recording, begun: { work, ownWrites, label }, pipelines, draws }, { original, self, args }) {
      const result = original.apply(self, args);
      passes.set(self, undefined);
      recording.hasOpenPass = false;
      const text = label();
      if (text) addName(work, { text, id: source.definitions.name(text) });
      for (const pipeline of text ? [] : pipelines)
        addName(work, source.definitions.nameOfPipeline(pipeline, recording.wanted.shaders));
      if (recording.wanted.detail >= DRAW && draws > 0) recording.addUntimed(DropReason.OnlyPasses, draws);
      if (ownWrites && !recording.finished) asTracer(() => recording.copyOwnTimestamps(work, ownWrites));
      return result;
    },
  }),
);

/** Draws are only counted, so they are left alone until someone asks for them. */
const wrapDrawsOf = oncePerClass((prototype) => intercept(prototype, inProgramCalls(passes), DRAW_HANDLERS));

export function watchRenderPass(recording: Recording, pass: Pass, begun: BegunPass): void {
  wrapClassOf(pass);
  if (recording.wanted.detail >= DRAW) wrapDrawsOf(pass);
  begun.work.windows = source.encodingWindows();
  recording.addWork(begun.work);
  passes.set(pass, { begun, recording, pipelines: new Set(), draws: 0 });
}

const wrapBundleClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(bundles), {
    ...DRAW_HANDLERS,
    setPipeline,
    finish: after((contents, _, bundle) => bundles.set(bundle, contents)),
  }),
);

export function watchBundleEncoder(encoder: object): void {
  wrapBundleClassOf(encoder);
  bundles.set(encoder, { pipelines: new Set(), draws: 0 });
}
