// Names the dispatches of onnxruntime-web's C++ operators. Only its profile has the names of nodes. That must be asked
// for when a session is created, and can be read once. So the first run of each session is profiled, and any later run
// that has the same kernels in the same order gets the same names.

import type { Method } from '../../util/wrap-method';
import { currentLayer, type LateNames } from '../current-layer';
import { hookMethod } from '../hook-method';
import { attempt, type Fail } from '../watching';

/** The place of `enableProfiling` among the arguments of _OrtCreateSessionOptions(). */
const PROFILING = 4;
const PROFILE_LINE = /^([[\]]$|\{"cat")/;
const DISPATCH = /"cat" ?: ?"Api"/;
const BRANCH = /"op_name" ?: ?"(If|Loop|Scan|\w+Search|Sampling)"/;

/** What a module prints of its profiles. */
interface Profiles {
  /** Undefined while they go to the console. */
  lines?: string[];
  isCaught?: boolean;
}

interface Dispatch {
  node: string;
  kernel: string;
}

interface Session {
  /** Undefined until the first run is over. */
  dispatches?: Dispatch[];
  /** The data decides which nodes run. */
  branches?: boolean;
}

interface OrtModule {
  _OrtEndProfiling(session: unknown): number;
  _OrtFree(address: number): void;
}

/** Call this when a module begins to load. Before it yields, it binds console.log(), with which it prints profiles. */
export function catchProfiles(): Profiles {
  const profiles: Profiles = {};
  const { log } = console;
  const print = (...args: string[]): unknown =>
    profiles.lines && PROFILE_LINE.test(args[0]) ? profiles.lines.push(args[0]) : log.apply(console, args);
  const restore = (): boolean => Reflect.deleteProperty(log, 'bind');
  Reflect.set(log, 'bind', () => ((profiles.isCaught = restore()), print));
  void Promise.resolve().then(restore);
  return profiles;
}

/** A dispatch is named after its node, the node's type and its kernel, joined by "&". The first may hold that too. */
function readDispatch(line: string): Dispatch {
  const parts = (JSON.parse(line.replace(/,$/, '')) as { name: string }).name.split('&');
  const [type, kernel] = parts.splice(-2);
  return { node: parts.join('&') || type, kernel };
}

function readProfile(module: OrtModule, handle: unknown, profiles: Profiles): Session {
  const [before, lines] = [profiles.lines, (profiles.lines = [] as string[])];
  module._OrtFree(module._OrtEndProfiling(handle));
  profiles.lines = before;
  return {
    dispatches: lines.filter((line) => DISPATCH.test(line)).map(readDispatch),
    branches: lines.some((line) => BRANCH.test(line)),
  };
}

/** Takes a module whose WebGPU is about to start. */
export function labelRuns(module: object, profiles: Profiles, fail: Fail): void {
  const hook = (name: string, wrap: (original: Method, args: unknown[]) => unknown): void =>
    hookMethod<object>(
      module,
      'its module',
      name,
      (original) =>
        (...args) =>
          wrap(original, args),
    );
  const [ourOptions, sessions] = [new Set<unknown>(), new Map<unknown, Session | undefined>()];
  if (!profiles.isCaught) throw new Error('this version prints its profile otherwise');
  // A session that ends before its first run prints its profile too.
  profiles.lines = [];

  const name = (handle: unknown, { dispatches }: LateNames): void => {
    const session = sessions.get(handle)!;
    const isFirst = !session.dispatches;
    if (isFirst) Object.assign(session, readProfile(module as OrtModule, handle, profiles));
    const known = session.dispatches!;
    if (dispatches.length === 0 || currentLayer.isOff) return;
    if (session.branches && !isFirst) throw new Error('a graph with branches or loops ran again');
    if (dispatches.length !== known.length || dispatches.some(({ kernel }, i) => kernel !== known[i].kernel))
      throw new Error("a run had other kernels than its session's first");
    dispatches.forEach((dispatch, i) => dispatch.label(known[i].node));
  };

  for (const method of ['_OrtRun', '_OrtRunWithBinding']) {
    hook(method, async (run, args) => {
      if (!sessions.get(args[0]) && !currentLayer.isOff)
        fail('a session was made while no tracer was open. Create the tracer first');
      if (!sessions.get(args[0]) || currentLayer.lateNames) return run.apply(module, args);
      const late: LateNames = (currentLayer.lateNames = { dispatches: [], onNamed: new Set() });
      try {
        const status = await run.apply(module, args);
        if (status === 0) attempt(fail, () => name(args[0], late));
        return status;
      } finally {
        currentLayer.lateNames = undefined;
        late.onNamed.forEach((publish) => publish());
      }
    });
  }
  hook('_OrtCreateSession', async (create, args) => {
    const isOurs = ourOptions.delete(args[2]);
    const handle = await create.apply(module, args);
    sessions.set(handle, isOurs ? {} : undefined);
    return handle;
  });
  hook('_OrtCreateSessionOptions', (create, args) => {
    if (!args[PROFILING]) {
      if (currentLayer.isOff) return create.apply(module, args);
      const options = create.apply(module, args.with(PROFILING, true));
      ourOptions.add(options);
      return options;
    }
    profiles.lines = undefined;
    fail('the page takes a profile of its own');
    return create.apply(module, args);
  });
}
