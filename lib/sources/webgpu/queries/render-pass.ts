import { currentLayer } from '../../../libraries/current-layer';
import { createSideTable } from '../../../util/side-table';
import type { Labelled, Pass, RenderPassDescriptor } from '../api';
import { DRAW } from '../details';
import { after, intercept, oncePerClass } from '../intercept';
import { countDrawsOf, drawsOf, listenToDraws } from '../usage/draw-counts';
import type { PipelineName } from './definitions';
import { host } from './host';
import { nameOfLabel } from './labels';
import { asTracer, inProgramCalls } from './own-calls';
import { PassDraws } from './pass-draws';
import { nameByTarget } from './pass-targets';
import { addName, type BegunPass, type Recording } from './recording';
import { source } from './source';
import { timeRenderPassCalls } from './timed-classes';

/** What a render pass or a render bundle holds. A pipeline has a name here once a draw needs it. */
interface Contents {
  readonly pipelines: Map<Labelled, PipelineName | undefined>;
}

interface RenderPass extends Contents {
  readonly begun: BegunPass;
  readonly recording: Recording;
  /** What it is called unless it has a label when it ends. If that is empty too, it is named after its pipelines. */
  readonly title: string;
  readonly draws: PassDraws | undefined;
}

const passes = createSideTable<RenderPass>();
/** By the bundle's encoder, and then by the bundle. */
const bundles = createSideTable<Contents>();

function nameOf({ pipelines, recording }: RenderPass, pipeline: Labelled): PipelineName | undefined {
  let name = pipelines.get(pipeline);
  if (!name)
    pipelines.set(pipeline, (name = source.definitions.nameOfPipeline(pipeline, recording.wanted.shaders)));
  return name;
}

function namePass(pass: RenderPass): void {
  const { begun, title, pipelines } = pass;
  const label = nameOfLabel(begun.label());
  // A library may label a pass after it has begun it, as PlayCanvas does.
  if (host.isPage && label && label !== title && pass.recording.wanted.detail >= DRAW)
    begun.work.innerLabels = [{ name: source.definitions.name(label) }];
  const names = label ? [] : [...pipelines.keys()].map((pipeline) => nameOf(pass, pipeline));
  const text = label || title;
  if (!text) return names.forEach((name) => addName(begun.work, name));
  // A pass with one pipeline is a run of that kernel, unless its draws are.
  const kernel = names.length === 1 && !pass.draws ? names[0]?.kernel : 0;
  addName(begun.work, { text, id: source.definitions.name(text, {}, kernel) });
}

const wrapClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(passes), {
    setPipeline: after((pass, [pipeline]) => {
      const { draws, pipelines } = pass;
      if (draws) draws.name = nameOf(pass, pipeline as Labelled);
      else pipelines.set(pipeline as Labelled, undefined);
    }),
    pushDebugGroup: after(({ draws }, [text]) => draws?.groups.push(String(text))),
    popDebugGroup: after(({ draws }) => draws?.groups.pop()),
    executeBundles({ pipelines, draws }, { original, self, args, callee }) {
      const [before, result] = [drawsOf(self), original.apply(self, args)];
      for (const bundle of Array.isArray(args[0]) ? (args[0] as object[]) : [])
        bundles.get(bundle)?.pipelines.forEach((_, pipeline) => pipelines.set(pipeline, undefined));
      const text = 'executeBundles';
      if (drawsOf(self) > before) draws?.afterDraw(callee, { text, id: source.definitions.name(text) });
      return result;
    },
    end(pass, { original, self, args }) {
      const { recording, begun } = pass;
      const { work, ownWrites } = begun;
      const { whyNoDraws } = recording.timing;
      const result = original.apply(self, args);
      passes.set(self, undefined);
      listenToDraws(self, undefined);
      recording.hasOpenPass = false;
      namePass(pass);
      const draws = drawsOf(self);
      // A page has this detail by default, so there its draws are not missed, and only the reason is given.
      if (recording.wanted.detail >= DRAW && whyNoDraws && draws > 0)
        recording.addUntimed(whyNoDraws, host.isPage ? 0 : draws);
      if (ownWrites && !recording.finished) asTracer(() => recording.copyOwnTimestamps(work, ownWrites));
      return result;
    },
  }),
);

export function watchRenderPass(
  recording: Recording,
  pass: Pass,
  begun: BegunPass,
  descriptor?: object,
): void {
  const { work } = begun;
  timeRenderPassCalls(pass);
  countDrawsOf(pass);
  wrapClassOf(pass);
  work.windows = source.encodingWindows();
  recording.addWork(work);

  // Elsewhere a pass has the name that the Vulkan layer would give it.
  const given = host.isPage ? nameOfLabel(begun.label()) || currentLayer.name : '';
  const title = given || (host.isPage ? nameByTarget(descriptor as RenderPassDescriptor) : '');
  source.usage.passTitles.set(pass, () => nameOfLabel(begun.label()) || title);
  const wantsDraws = recording.wanted.detail >= DRAW;
  // A name that the tracer has made up must not hide the program's own label as the innermost.
  if (wantsDraws && title && (given || work.outerLabels.length === 0))
    work.innerLabels = [{ name: source.definitions.name(title) }];
  const draws = recording.mayTimeDraws ? new PassDraws(recording, pass, work, title) : undefined;
  listenToDraws(pass, draws);
  passes.set(pass, { begun, recording, title, draws, pipelines: new Map() });
}

const wrapBundleClassOf = oncePerClass((prototype) =>
  intercept(prototype, inProgramCalls(bundles), {
    setPipeline: after(({ pipelines }, [pipeline]) => pipelines.set(pipeline as Labelled, undefined)),
    finish: after((contents, _, bundle) => bundles.set(bundle, contents)),
  }),
);

export function watchBundleEncoder(encoder: object): void {
  countDrawsOf(encoder);
  wrapBundleClassOf(encoder);
  bundles.set(encoder, { pipelines: new Map() });
}
