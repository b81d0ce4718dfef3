import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ProfileParser, type Profile } from './profile';

/**
 * The file for one session's profile. onnxruntime opens it as the model loads. It is removed at once and read through a
 * descriptor, so that nothing is left on the disk however the process ends.
 */
export class ProfileFile {
  readonly #folder = mkdtempSync(join(resolve(tmpdir()), 'gpu-tracer-operators-'));
  readonly prefix = join(this.#folder, 'profile');
  #descriptor: number | undefined;

  /** Call this when the model has loaded, or has failed to. */
  unlink(): void {
    try {
      const [name] = readdirSync(this.#folder) as (string | undefined)[];
      if (name) this.#descriptor = openSync(join(this.#folder, name), 'r');
    } finally {
      rmSync(this.#folder, { recursive: true, force: true });
    }
  }

  read(): Profile {
    if (this.#descriptor === undefined) throw new Error('it writes its profile elsewhere in this version');
    const parser = new ProfileParser();
    for (const line of readFileSync(this.#descriptor, 'utf8').trimEnd().split('\n')) parser.add(line);
    if (!parser.profile) throw new Error(`its profile could not be written to ${tmpdir()}`);
    return parser.profile;
  }

  close(): void {
    const descriptor = this.#descriptor;
    this.#descriptor = undefined;
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
