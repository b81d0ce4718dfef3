// The process that replays a capture with the `webgpu` package. Its arguments are the path of that package, or of its
// addon, and the flags for its create().

import { pathToFileURL } from 'node:url';
import { createGpuTracer } from '../..';
import { messageOf } from '../../util/errors';
import { callMethod, type Method, Replayer } from '../gpu/replayer';

export interface Answer {
  readonly result?: unknown;
  readonly error?: string;
}

async function load([path, ...flags]: string[]): Promise<Replayer> {
  const { create } = (path.endsWith('.node') ? require(path) : await import(pathToFileURL(path).href)) as {
    create(flags: string[]): GPU;
  };
  const gpu = create(flags);
  return new Replayer(
    gpu,
    createGpuTracer({ webgpu: gpu, enabled: true, detail: 'submit', maxRetainedZones: 0 }),
  );
}

let replayer: Promise<Replayer> | undefined;

process.on('message', ([method, args]: [Method, unknown[]]) => {
  void (replayer ??= load(process.argv.slice(2)))
    .then((loaded) => callMethod(loaded, method, args))
    .then(
      (result): Answer => ({ result }),
      (error: unknown): Answer => ({ error: messageOf(error) }),
    )
    .then((answer) => process.send!(answer));
});
// An orderly exit would wait for the GPU.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
