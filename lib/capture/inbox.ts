// The temporary folder into which a program's threads, documents and Workers put their captures. Each sender has a folder
// there, with its survey and a folder for each shape. Whatever is in place is whole.

import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { type Capture, MANIFEST_FILE } from './format';
import type { CaptureSink, Survey } from './messages';

const SURVEY_FILE = 'survey.json';
const UNFINISHED = 'unfinished';

export class InboxWriter implements CaptureSink {
  readonly #folder: string;

  constructor(inbox: string, sender: string) {
    this.#folder = join(inbox, sender);
  }

  appendFile(name: string, bytes: Uint8Array): void {
    appendFileSync(join(this.#unfinished(), name), bytes);
  }

  addCapture(shape: number, capture: Capture): void {
    const [unfinished, finished] = [this.#unfinished(), join(this.#folder, `${shape}`)];
    writeFileSync(join(unfinished, MANIFEST_FILE), JSON.stringify(capture));
    rmSync(finished, { recursive: true, force: true });
    renameSync(unfinished, finished);
  }

  setSurvey(survey: Survey): void {
    const file = join(this.#unfinished(), SURVEY_FILE);
    writeFileSync(file, JSON.stringify(survey));
    renameSync(file, join(this.#folder, SURVEY_FILE));
  }

  /** It throws once the inbox is gone, so that a process that outlives its command leaves nothing behind. */
  #unfinished(): string {
    const folder = join(this.#folder, UNFINISHED);
    for (const each of [this.#folder, folder]) if (!existsSync(each)) mkdirSync(each);
    return folder;
  }
}

export interface Inbox {
  readonly surveys: readonly Survey[];
  /** The folder of each capture, and how many dispatches had its shape. */
  readonly captures: readonly { folder: string; alike: number }[];
}

export function readInbox(inbox: string): Inbox {
  const senders = readdirSync(inbox).flatMap((name) => {
    const file = join(inbox, name, SURVEY_FILE);
    return existsSync(file) ? { name, survey: JSON.parse(readFileSync(file, 'utf8')) as Survey } : [];
  });
  return {
    surveys: senders.map(({ survey }) => survey),
    captures: senders.flatMap(({ name, survey }) =>
      readdirSync(join(inbox, name)).flatMap((shape) =>
        /^\d+$/.test(shape)
          ? { folder: join(inbox, name, shape), alike: survey.shapes[Number(shape)]?.count ?? 1 }
          : [],
      ),
    ),
  };
}
