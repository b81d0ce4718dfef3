import { encodeRecord } from './chunk';
import { crc32 } from './crc32';
import { FieldWriter } from './field-writer';
import { AttributeType, RecordType } from './records';

export interface ProcessFacts {
  readonly pid: number;
  readonly command: string;
  readonly host: string;
  /** Without it, the record holds only the host's id. */
  readonly showsHost: boolean;
}

/** A number that tells hosts apart, and is too short to give their names away. */
export function hostIdOf(name: string): number {
  const bytes = new TextEncoder().encode(name);
  return crc32(bytes, 0, bytes.length) & 0xffff;
}

/** `named` are further attributes, as docs/trace-format.md lists them. */
export function processRecord(
  { pid, command, host, showsHost }: ProcessFacts,
  nowNs: number,
  named: Record<string, number> = {},
): Uint8Array {
  const fields = new FieldWriter()
    .unsigned(pid)
    .text(command)
    .text(showsHost ? host : '');
  fields.time(nowNs).uint64(BigInt(Date.now()) * 1_000_000n);
  for (const [name, value] of Object.entries({ hostId: hostIdOf(host), ...named }))
    fields.named(name, AttributeType.Unsigned).unsigned(value);
  return encodeRecord(RecordType.Process, fields);
}

export function endRecord(nowNs: number): Uint8Array {
  return encodeRecord(RecordType.End, new FieldWriter().time(nowNs));
}
