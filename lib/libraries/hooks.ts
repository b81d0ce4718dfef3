// Notices when a program loads a library whose layers can be named, and only then loads the file for that library.
// Every Node process under `gpu-tracer run` loads this file, so it imports next to nothing. It does not
// hook the loading of modules, because that would show in the stack of every error that a module throws as it loads.

import { hookOnce, labelForRun, labelling } from './labelling';
import { attempt, type Fail, failure, type Note, watchGlobal } from './watching';

/** What the hooks need of the thread that they are put into. */
export interface HookHost {
  readonly note: Note;
  /** Those of `run`. */
  readonly variables: NodeJS.ProcessEnv;
  onAddonLoaded(
    listener: (path: string, isDawn: boolean, addon: { exports: Record<string, unknown> }) => void,
  ): void;
}

/** The number that `run` passes for `--detail draw`. */
const DRAW_DETAIL = '4';

/** The core of TensorFlow.js puts its engine in a global as it loads. */
function watchTfjs(fail: Fail): void {
  const tfjs = () => require('./tfjs/hook') as typeof import('./tfjs/hook');
  const loaded: unknown = Reflect.get(globalThis, '_tfengine');
  if (loaded) return attempt(fail, () => tfjs().labelLoadedModels(loaded, fail));
  watchGlobal(
    '_tfengine',
    () => undefined,
    (engine) => attempt(fail, () => tfjs().labelModels(engine, fail)),
  );
}

/** three.js announces each renderer to the global of its developer tools, if there is one. */
function watchThree(fail: Fail): void {
  const [name, three] = ['__THREE_DEVTOOLS__', () => require('./three') as typeof import('./three')];
  let tools: unknown;
  const adopt = (own: unknown): void => {
    if (own !== tools) attempt(fail, () => three().listenTo((tools = own), fail));
  };
  const ours = (): unknown => {
    attempt(fail, () => (tools ??= three().developerTools(fail)));
    return tools;
  };
  if (name in globalThis) adopt(Reflect.get(globalThis, name));
  else watchGlobal(name, ours, adopt);
  // Nothing tells of a global that is defined anew, or assigned a second time.
  const check = (): void => {
    const isOurs = Object.getOwnPropertyDescriptor(globalThis, name)?.get === ours;
    if (!isOurs && Reflect.get(globalThis, name) !== tools)
      fail(
        `the program replaced ${name} in a way that cannot be noticed. Assign it once, before three.js is used`,
      );
  };
  process.on('exit', check);
  labelling.beforeRead.add(check);
}

/** From now on, this thread's sessions of onnxruntime are profiled. */
function watchOnnxruntime({ note, variables, onAddonLoaded }: HookHost): void {
  const fail = failure('The operators of onnxruntime', note);
  onAddonLoaded((path, _, { exports }) => {
    if (!/onnxruntime_binding\.node$/.test(path)) return;
    attempt(fail, () =>
      (require('./onnxruntime/hook') as typeof import('./onnxruntime/hook')).profileSessions(
        exports,
        variables,
        fail,
      ),
    );
  });
}

/** From now on, the work of the libraries that use this thread's WebGPU is labelled with their layers. */
export function labelWebgpuLibraries(note: Note, timesDraws: boolean): void {
  hookOnce('tfjs', () => watchTfjs(failure('The layers of TensorFlow.js', note)));
  // A label around each draw would put timestamps inside render passes, which coarser details promise not to do.
  if (timesDraws) hookOnce('three', () => watchThree(failure('The objects of three.js', note)));
}

/** For `gpu-tracer run`: the same, and onnxruntime's. */
export function labelLibraries(host: HookHost): void {
  labelWebgpuLibraries(labelForRun(host.note), host.variables.GPU_TRACER_RUN_DETAIL === DRAW_DETAIL);
  watchOnnxruntime(host);
}
