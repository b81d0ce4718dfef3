// The records that describe a trace itself, which every writer in TypeScript needs.

import type { AttributeList } from './attributes';
import { crc32OfText } from './crc32';
import { encodeRecord } from './layouts';
import { RecordType, type SkipReason } from './records';

export interface ProcessFacts {
  readonly pid: number;
  readonly command: string;
  readonly host: string;
  /** Without it, the record holds only the host's id. */
  readonly showsHost: boolean;
  /** Its JavaScript is to be sampled. */
  readonly sampled?: boolean;
}

/** A number that tells hosts apart, and is too short to give their names away. */
export const hostIdOf = (name: string): number => crc32OfText(name) & 0xffff;

export function processRecord(
  { pid, command, host, showsHost, sampled }: ProcessFacts,
  timeNs: number,
  attributes: AttributeList = [],
): Uint8Array {
  const wallNs = BigInt(Date.now()) * 1_000_000n;
  const fields = { pid, command, host: showsHost ? host : '', timeNs, wallNs };
  return encodeRecord(RecordType.Process, fields, [
    ['hostId', hostIdOf(host)],
    ['sampled', Number(!!sampled)],
    ...attributes,
  ]);
}

export const warningRecord = (text: string): Uint8Array => encodeRecord(RecordType.Warning, { text });

/** A warning that also tells readers that a device is lost. No other device of the writer has that number. */
export const lossRecord = (text: string, device: number): Uint8Array =>
  encodeRecord(RecordType.Warning, { text }, [['lost', device]]);

export const skippedRecord = (reason: SkipReason, sinceStartNs = 0): Uint8Array =>
  encodeRecord(RecordType.Skipped, { reason, sinceStartNs });

export const endRecord = (timeNs: number): Uint8Array => encodeRecord(RecordType.End, { timeNs });

/** These end the part of a process that goes on. */
export function snapshotRecords(
  timeNs: number,
  { cutWindows = 0, isSettled = false, why = '' } = {},
): Uint8Array[] {
  return [encodeRecord(RecordType.Snapshot, { timeNs, cutWindows, isSettled, why }), endRecord(timeNs)];
}

/** Without these, a reader could not tell the trace of a run from one that is cut short between two processes. */
export function endOfRunRecords(run: number, timeNs: number): Uint8Array[] {
  const nobody = { pid: 0, command: '', host: '', showsHost: false };
  return [processRecord(nobody, timeNs, [['endOfRun', run]]), endRecord(timeNs)];
}
