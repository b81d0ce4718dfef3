import type { RecordReader } from '../common/session';
import { loadNative } from './load';

/** How many zones the core library keeps for a reader that is held up, as by a long synchronous loop. */
const BACKLOG_ZONES = 2 ** 19;

/** Reads a native session's records, on any thread. `hostEvents` adds host spans and the memory in use. */
export function openRecordReader(
  session: number,
  { backlog = 0, hostEvents = false }: { backlog?: number; hostEvents?: boolean },
): RecordReader {
  const native = new (loadNative().addon.RecordReader)(session, Math.max(backlog, BACKLOG_ZONES), hostEvents);
  let bytes = new Uint8Array(64 * 1024);
  return {
    read() {
      let size: number;
      while ((size = native.read(bytes)) > bytes.length) bytes = new Uint8Array(2 * size);
      return bytes.subarray(0, size);
    },
    close: () => native.close(),
  };
}
