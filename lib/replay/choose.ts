import { readCapture, type StoredCapture } from '../capture/folder';
import type { Inbox } from '../capture/inbox';
import { sum } from '../util/sum';
import type { Replay } from './replay';

const [QUICK_MS, QUICK_SAMPLES] = [20, 3];

/** The captures in an inbox, with their counts. */
export function candidatesIn({ captures, surveys }: Inbox): StoredCapture[] {
  const all = sum(surveys.map(({ dispatches }) => dispatches));
  return captures.map(({ folder, alike }) => {
    const { capture } = readCapture(folder);
    return { folder, capture: { ...capture, dispatch: { ...capture.dispatch, alike, all } } };
  });
}

/** Leaves the replay with the capture whose shape takes the most time in all its dispatches. */
export async function chooseTypical(replay: Replay, candidates: readonly StoredCapture[]): Promise<void> {
  if (candidates.length === 1) return;
  const weighed = [];
  for (const stored of candidates) {
    const time = async (): Promise<number> => {
      replay.use(stored);
      return (await replay.time([replay.original], QUICK_MS, QUICK_SAMPLES))[0].medianNs;
    };
    // If none can be timed, the most frequent is taken.
    weighed.push({ stored, weight: stored.capture.dispatch.alike * ((await time().catch(() => 0)) || 1e-9) });
  }
  replay.use(weighed.sort((a, b) => b.weight - a.weight)[0].stored);
}
