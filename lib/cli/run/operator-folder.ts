import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { DETAILS } from '../../format/records';
import { OPERATORS_VARIABLE } from '../../libraries/onnxruntime/log';
import { messageOf } from '../../util/errors';
import type { RunSettings } from '../settings/table';
import { apisOf } from './environment';

/** The temporary folder in which the command's sessions of onnxruntime leave their profiles. */
export class OperatorFolder {
  #path = '';

  /** Makes the folder if these settings can use it, and returns the variable that tells the command. */
  create({ api, detail, names }: RunSettings): NodeJS.ProcessEnv {
    try {
      const seesOnnxruntime = process.platform === 'linux' && apisOf({ api }).includes('vulkan');
      if (seesOnnxruntime && names && DETAILS.indexOf(detail) >= DETAILS.indexOf('dispatch')) {
        this.#path = mkdtempSync(join(resolve(tmpdir()), 'gpu-tracer-operators-'));
      }
    } catch {
      // A process that needs the folder leaves a note.
    }
    return { [OPERATORS_VARIABLE]: this.#path };
  }

  /** Adds the operators to the finished trace, and returns warnings for its summary. It never rejects. */
  async addLabels(trace: string): Promise<string[]> {
    try {
      if (!this.#hasFiles()) return [];
      return await (require('./label-operators') as typeof import('./label-operators')).labelOperators(
        trace,
        this.#path,
      );
    } catch (error) {
      return [`The operators of onnxruntime are not named, because ${messageOf(error)}.`];
    }
  }

  remove(): void {
    try {
      if (this.#path) rmSync(this.#path, { recursive: true, force: true });
    } catch {
      // A process that outlives the command may still be writing there.
    }
  }

  #hasFiles(): boolean {
    try {
      return readdirSync(this.#path).length > 0;
    } catch {
      return false;
    }
  }
}
