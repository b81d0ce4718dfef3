import type { VNode } from 'preact';
import { formatDuration, formatPercent } from '../../../../util/text';
import type { CauseData } from '../../data';
import { colorOfCause } from '../colors';
import { follow } from '../follow';
import { AdviceList } from './advice';
import { Outlier, Verdict } from './findings';
import { useStore } from './hooks';
import { Swatch } from './small-parts';

/** Smaller causes are in the bar, but not in its legend. */
const MIN_LISTED_SHARE = 0.005;

function Causes({ causes }: { causes: CauseData[] }): VNode {
  const store = useStore();
  const show = ({ target }: CauseData): void => target && follow(store, target);
  const about = ({ estimated }: CauseData): string => (estimated ? 'about ' : '');
  return (
    <div id="causes">
      <div class="causes-bar" aria-hidden="true">
        {causes.map((each) => (
          <div
            style={{ flexGrow: each.share, background: colorOfCause(each.cause) }}
            title={`${each.name}: ${about(each)}${formatDuration(each.ns)}`}
            onClick={() => show(each)}
          />
        ))}
      </div>
      <div class="legend">
        <strong title="From the first submit to the last completion">
          {formatDuration(store.report.spanNs)}
        </strong>
        {causes
          .filter(({ share }) => share >= MIN_LISTED_SHARE)
          .map((each) => (
            <button class="quiet-link" disabled={!each.target} onClick={() => show(each)}>
              <Swatch color={colorOfCause(each.cause)} />
              {each.name} <span class="muted">{about(each) + formatPercent(each.share)}</span>
            </button>
          ))}
      </div>
    </div>
  );
}

/** What was traced, where the time went, what to fix, and what the report lacks. */
export function Header(): VNode {
  const { commands, facts, advice, causes, notices, warnings } = useStore().report;
  return (
    <header>
      <div class="titles">
        {commands.length === 0 && <h1>GPU trace</h1>}
        {commands.map((command, i) => (
          <h1 title={command}>
            {commands.length > 1 && <span class="muted">Trace {i + 1}: </span>}
            {command}
          </h1>
        ))}
        <p id="facts" class="muted">
          {facts.join(' · ')}
        </p>
      </div>
      {causes.length > 0 && <Causes causes={causes} />}
      {advice.length > 0 ? <AdviceList /> : <Verdict />}
      <Outlier />
      <ul id="notices" aria-label="What is shown">
        {notices.map((notice) => (
          <li>{notice}</li>
        ))}
      </ul>
      <ul id="warnings" aria-label="Warnings">
        {warnings.map((warning) => (
          <li>{warning}</li>
        ))}
      </ul>
    </header>
  );
}
