// Says what the table of a range or a frame counts, what it leaves out, and for how long the GPU was idle there.

import type { VNode } from 'preact';
import { formatCount, formatDuration } from '../../../../util/text';
import { idleTimeIn } from '../gaps';
import { NONE, type Range, typeOf } from '../model';
import { showSpan } from '../navigation';
import { frameFacts, type TableScope } from '../scope';
import { formatPosition } from '../timeline/ruler';
import { useStore } from './hooks';

function countAre(count: number, noun: string): string {
  return count === 1 ? `1 ${noun} is` : `${formatCount(count)} ${noun}s are`;
}

function IdleNote({ process, range }: { process: number; range: Range }): VNode | null {
  const store = useStore();
  const { report } = store;
  const idle = idleTimeIn(report, process, range);
  if (!idle || idle.span === NONE) return null;
  const { name, kind, detail } = typeOf(report, idle.span);
  const owner = report.processes.length > 1 ? ` for ${report.processes[process]}` : '';
  const timed = report.causes.some(({ cause }) => cause === 'untimed') ? 'timed ' : '';
  return (
    <span class="idle">
      The GPU had no {timed}work{owner} during {formatDuration(idle.idleNs)} of this time.{' '}
      <button class="link" onClick={() => showSpan(store, idle.span)}>
        Largest gap: {detail && !['gpu', 'untimed', 'unknown'].includes(kind) ? `${name}, ${detail}` : name}
      </button>
    </span>
  );
}

export function ScopeNotes({
  scope: { range, crossing, crossingCalls, merged },
}: {
  scope: TableScope;
}): VNode {
  const { report, state } = useStore();
  const { frame } = state;
  const [from, to] = [range.startNs, range.endNs].map(formatPosition);
  const notes = [
    frame
      ? 'The work that was submitted in this frame, and the calls made in it.'
      : `What lies wholly between ${from} and ${to}.`,
    crossing > 0 && `${countAre(crossing, 'zone')} left out for reaching beyond it.`,
    crossingCalls > 0 && `${countAre(crossingCalls, 'host call')} left out for reaching beyond it.`,
    merged > 0 &&
      `${countAre(merged, 'zone')} left out for being merged into blocks. To count those, make the report with --from and --to.`,
    report.lacks.untimed && 'It counts only the zones that were timed, so its totals are too low.',
  ];
  return (
    <>
      {frame ? (
        <IdleNote process={frame.process} range={frameFacts(report, frame)!} />
      ) : (
        report.processes.map((_, process) => <IdleNote process={process} range={range} />)
      )}
      {notes.filter(Boolean).join(' ')}{' '}
    </>
  );
}
