import { accessSync, constants, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { setTimeout, clearTimeout } from 'node:timers';
import { TRIGGERED_FILE, triggeredFile } from '../format/file-names';
import type { Batch } from '../query/batch';
import { GpuTracerError, messageOf } from '../util/errors';
import { realNowMs } from '../util/real-clock';
import { formatCounted } from '../util/text';
import { removePartialFiles, writeWhole, writeWholeSync } from '../util/whole-file';
import type { NewestRecords } from './newest-records';
import { type Pacer, runAtOnce, runInSlices, type Steps } from './steps';
import { type Trigger, type TriggerLimits, Triggers } from './triggers';

/** A file is saved this long after its trigger, so that it also has the work that waited. */
const AFTERMATH_MS = 200;
/** It is saved at once if this share of the room has been filled since, before its own zone is given up. */
const MOST_AFTERMATH_SHARE = 0.25;
/** After a quiet time, this many files may follow each other at once. So a slow start does not hide what comes next. */
const BURST_FILES = 3;
/** For this many of the latest slow zones, it remembers the file. */
const REMEMBERED_ZONES = 16_384;

export interface TriggerSettings extends TriggerLimits {
  readonly folder: string;
  readonly maxFiles: number;
  readonly intervalMs: number;
}

/** What the files need of the tracer or the run that they belong to. */
export interface Recording extends Pacer {
  readonly records: NewestRecords;
  /** The rights of the files, if they are not the usual ones. */
  mode?(): number | undefined;
  /** It takes the records at once, and the steps make a trace of those. Each call of the result starts them anew. */
  freeze(why: string, zoneId?: number): () => Steps<Uint8Array[]>;
  onSaved(file: string, why: string): void;
  onFailure(message: string): void;
}

/** A file that has a name, and has not been written yet. */
interface Save {
  trigger: Trigger;
  readonly file: string;
  readonly addedBytes: number;
  /** When its records are to be taken. */
  dueMs: number;
  timer?: NodeJS.Timeout;
  /** Present once its records have been taken. */
  taken?: { why: string; steps: () => Steps<Uint8Array[]> };
}

/** Saves a recording whenever a trigger fires, within the limits on the files and their rate. */
export class TriggeredFiles {
  saved = 0;
  /** How many slow zones, slow frames and lost devices are in no file, because of the limit on the rate. */
  skipped = 0;
  readonly triggers: Triggers;
  readonly folder: string;

  /** In their order. Only the last may still wait for its aftermath. */
  readonly #saves = new Set<Save>();
  #waiting: Save | undefined;
  #written = Promise.resolve();
  /** Each type has a rate of its own. This is when it will have its whole burst again. */
  readonly #restedMs = new Map<Trigger['type'], number>();
  /** Undefined for a zone that was skipped. */
  readonly #filesOfZones = new Map<number, string | undefined>();
  #skippedAtLastSave = 0;

  /** It throws if the folder cannot be written. */
  constructor(
    private readonly settings: TriggerSettings,
    private readonly recording: Recording,
  ) {
    this.triggers = new Triggers(settings, (trigger) => this.#fire(trigger));
    this.folder = resolve(settings.folder);
    try {
      mkdirSync(this.folder, { recursive: true });
      accessSync(this.folder, constants.W_OK);
    } catch (cause) {
      const message = `Cannot save traces in ${settings.folder}: ${messageOf(cause)}. Choose another folder.`;
      throw new GpuTracerError('ERR_OUTPUT', message, { cause });
    }
    removePartialFiles(this.folder);
  }

  /** Call it with each batch, once the recording has that batch's records. */
  check(batch: Batch): void {
    const { records } = this.recording;
    this.triggers.check(batch);
    const sinceBytes = records.addedBytes - (this.#waiting?.addedBytes ?? Infinity);
    if (sinceBytes > MOST_AFTERMATH_SHARE * records.limits.bytes) this.#start();
  }

  /** The file that has, or is about to have, a slow zone. */
  fileOf(zoneId: number): string | undefined {
    return this.#filesOfZones.get(zoneId);
  }

  /** Resolves when every file that is due has been written. */
  finish(): Promise<void> {
    this.#start();
    return this.#written;
  }

  finishSync(): void {
    this.#take();
    for (const save of this.#saves) {
      try {
        this.#makeRoom();
        writeWholeSync(save.file, Buffer.concat(runAtOnce(save.taken!.steps())), this.recording.mode?.());
        this.#conclude(save);
      } catch (error) {
        this.#conclude(save, error);
      }
    }
  }

  #fire(trigger: Trigger): void {
    const { zoneId } = trigger;
    const files = this.#filesOfZones;
    if (zoneId !== undefined && this.#waiting && files.get(zoneId) === this.#waiting.file) return;
    const save = (this.#waiting ??= this.#admit(trigger));
    if (zoneId !== undefined && !save && files.has(zoneId)) return;
    if (save) this.#schedule(save, trigger.ns);
    if (!save) this.skipped++;
    // A zone of the program's says more than the submission inside it, and a lost device more than either.
    else if (
      trigger.type === 'device-lost' ||
      (zoneId && save.trigger.type === 'slow-zone' && !save.trigger.zoneId)
    )
      save.trigger = trigger;
    if (zoneId !== undefined && files.set(zoneId, save?.file).size > REMEMBERED_ZONES)
      files.delete(files.keys().next().value!);
  }

  #admit(trigger: Trigger): Save | undefined {
    const [nowMs, { intervalMs }] = [realNowMs(), this.settings];
    const restedMs = Math.max(nowMs, this.#restedMs.get(trigger.type) ?? 0);
    // A slow disk must not let snapshots pile up in memory.
    if (restedMs > nowMs + (BURST_FILES - 1) * intervalMs || this.#saves.size >= BURST_FILES)
      return undefined;
    this.#restedMs.set(trigger.type, restedMs + intervalMs);
    const { addedBytes } = this.recording.records;
    const save = {
      trigger,
      file: join(this.folder, triggeredFile(trigger.type)),
      addedBytes,
      dueMs: Infinity,
    };
    this.#saves.add(save);
    return save;
  }

  /** The aftermath must not push out the start of what took `ns`. */
  #schedule(save: Save, ns = 0): void {
    const spareMs = Math.max(0, this.recording.records.reachNs - ns) / 1e6;
    const waitMs = Math.min(AFTERMATH_MS, MOST_AFTERMATH_SHARE * spareMs);
    const dueMs = realNowMs() + waitMs;
    if (dueMs >= save.dueMs) return;
    clearTimeout(save.timer);
    [save.dueMs, save.timer] = [dueMs, setTimeout(() => this.#start(), waitMs).unref()];
  }

  /** Takes the records for the save that waits, if one does. */
  #take(): Save | undefined {
    const save = this.#waiting;
    if (!save) return undefined;
    this.#waiting = undefined;
    clearTimeout(save.timer);
    const skipped = this.skipped - this.#skippedAtLastSave;
    this.#skippedAtLastSave = this.skipped;
    const why =
      `It was saved because ${save.trigger.why}.` +
      (skipped > 0
        ? ` Since the file before it, the limit on the rate passed over ${formatCounted(skipped, 'trigger')}.`
        : '');
    save.taken = { why, steps: this.recording.freeze(why, save.trigger.zoneId) };
    return save;
  }

  #start(): void {
    const save = this.#take();
    if (!save) return;
    const write = async (): Promise<void> => {
      const pieces = await runInSlices(save.taken!.steps(), this.recording);
      // finishSync() may have been quicker.
      if (!this.#saves.has(save)) return;
      this.#makeRoom();
      await writeWhole(save.file, (file) => writeFile(file, pieces), this.recording.mode?.());
    };
    this.#written = this.#written.then(write).then(
      () => this.#conclude(save),
      (error: unknown) => this.#conclude(save, error),
    );
  }

  /** Removes the oldest files that any trigger has saved in the folder, until there is room for one more. */
  #makeRoom(): void {
    mkdirSync(this.folder, { recursive: true });
    removePartialFiles(this.folder);
    const timeOf = (name: string): string => TRIGGERED_FILE.exec(name)?.[1] ?? '';
    const newestFirst = readdirSync(this.folder)
      .filter(timeOf)
      .sort((a, b) => timeOf(b).localeCompare(timeOf(a)));
    for (const name of newestFirst.slice(this.settings.maxFiles - 1))
      rmSync(join(this.folder, name), { force: true });
  }

  #conclude(save: Save, error?: unknown): void {
    if (!this.#saves.delete(save)) return;
    if (error)
      return this.recording.onFailure(
        `Cannot save the trace ${save.file}: ${messageOf(error)}. Make room there.`,
      );
    this.saved++;
    this.recording.onSaved(save.file, save.taken!.why);
  }
}
