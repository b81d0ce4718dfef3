// Finds out what V8 runs under a name, and which map belongs to it. The file of that name may be only its source.

import { memoize } from '../memoize';
import { Code } from './code';
import { mappingOfEqualLines } from './equal-lines';
import { IN_A_PACKAGE, isOwnScript, readText, sourcePath, toPath } from './files';
import { textOfLoadedScript } from './loaded-scripts';
import { mapKeptByNode, mapNamedIn } from './local-maps';
import { Script } from './script';
import { mappingOfFormatter } from './stack-formatter';

/** Whether what V8 says of a script agrees with a file's text; undefined if it says too little. */
export type Fits = (code: Code) => boolean | undefined;

/** Bun and Deno map the positions of a stack themselves, so those are always a file's. */
const MAPS_ITSELF = 'bun' in process.versions || 'deno' in process.versions;

function once<T>(make: () => T): () => T {
  let made: [T] | undefined;
  return () => (made ??= [make()])[0];
}

/** The scripts that one name may stand for. Each is looked for only when it is needed. */
class Candidates {
  readonly #file: string;
  readonly #code: Code | undefined;
  #formatted: [Script | undefined] | undefined;

  constructor(private readonly name: string) {
    this.#file = sourcePath(name, '');
    const text = readText(this.#file);
    this.#code = text === undefined ? undefined : new Code(text);
  }

  choose(line: number, fits: Fits): Script {
    const isEval = this.#file !== toPath(this.name);
    const isFile = MAPS_ITSELF || (this.#code !== undefined && !isEval && fits(this.#code));
    if (isFile) return this.#ownMap() ? this.#onDisk() : (this.#keptByNode() ?? this.#onDisk());
    const mapped = this.#keptByNode() ?? this.#ofFormatter(line);
    if (mapped) return mapped;
    return isFile === undefined && /\.[cm]?js$/.test(this.#file) ? this.#onDisk() : this.#inMemory();
  }

  readonly #ownMap = once(() => this.#code && mapNamedIn(this.#code, this.#file));

  readonly #onDisk = once(() => new Script(this.#file, { code: this.#code, mapping: this.#ownMap() }));

  readonly #keptByNode = once(() => {
    const mapping = mapKeptByNode(this.name);
    return mapping && new Script(this.#file, { mapping, hasSourceName: true });
  });

  #ofFormatter(line: number): Script | undefined {
    if (!this.#formatted) {
      // A profile has a URL where a stack has a path.
      const mapping = mappingOfFormatter(toPath(this.name), line);
      this.#formatted = [mapping && new Script(this.#file, { mapping, hasSourceName: true })];
    }
    return this.#formatted[0];
  }

  readonly #inMemory = once(() => {
    const [file, source] = [this.#file, this.#code];
    const text = IN_A_PACKAGE.test(file) ? undefined : textOfLoadedScript(toPath(this.name));
    if (source && text === source.text) return this.#onDisk();
    const code = text === undefined ? undefined : new Code(text);
    const mapping = code && (mapNamedIn(code, file) ?? (source && mappingOfEqualLines(code, source, file)));
    const hasSourceName = source !== undefined || (code?.isGenerated ?? file.startsWith('webpack'));
    return new Script(file, { code, mapping, hasSourceName });
  });
}

const candidatesOf = memoize((name: string) => new Candidates(name));

/** The script that V8 calls `name`. `line` is one of its lines that runs. */
export function findScript(name: string, line: number, fits: Fits): Script {
  const file = toPath(name);
  const isPlain = name === '' || name.startsWith('node:') || isOwnScript(file);
  return isPlain ? new Script(file) : candidatesOf(name).choose(line, fits);
}
