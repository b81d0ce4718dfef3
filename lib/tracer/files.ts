// What a flight recorder does with files. files.web.ts takes this file's place in a page.

import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { FileForm } from '../format/file-form';
import { GpuTracerError, messageOf } from '../util/errors';
import { isClaimed } from '../util/path-claims';
import { pathRules } from '../util/path-rules';
import { writeWhole } from '../util/whole-file';
import { outputError } from './output-path';

export { TracerTriggers } from './tracer-triggers';

export const fileForm = (): FileForm | undefined => new FileForm(pathRules());

export async function writeTrace(output: string, bytes: Uint8Array): Promise<void> {
  if (isClaimed(resolve(output)))
    throw new GpuTracerError(
      'ERR_OUTPUT',
      `A run or a tracer is writing ${output}. Give save() another output.`,
    );
  await writeWhole(resolve(output), (file) => writeFile(file, bytes)).catch((error: unknown) => {
    throw outputError(output, messageOf(error));
  });
}
