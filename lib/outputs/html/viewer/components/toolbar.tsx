import type { VNode } from 'preact';
import { formatCount } from '../../../../util/text';
import { stepThroughMatches, zoom } from '../keys';
import { NONE } from '../model';
import { NO_ROW, showAll } from '../navigation';
import type { Store } from '../store';
import { useStore } from './hooks';

const HELP = [
  ['Zoom', 'Ctrl + wheel, or the wheel on the ruler', 'W S or + −'],
  ['Pan', 'Drag the ruler, Shift + drag or wheel', 'A D'],
  ['Select a zone, a gap or a frame', 'Click', 'Arrow keys'],
  ['Fit the selection', 'Double-click', 'F or Enter'],
  ['Measure a range', 'Drag', 'M, Shift + ← →'],
  ['Search', '', '/'],
  ['Next or previous match', '', 'N, Shift + N'],
  ['Show all', '', '0'],
  ['Clear', '', 'Esc'],
];

/** As in "3 of 49". It also says if the table counts zones that the timeline lacks. */
function describeMatches({ matches, state: { span }, report: { lacks }, scope }: Store): string {
  if (!matches) return '';
  const { spans, counted } = matches;
  if (counted === 0) return scope ? 'None here' : 'No match';
  const position = matches.has(span) ? `${formatCount(matches.positionOf(span))} of ` : '';
  const shown = `${position}${formatCount(spans.length)}${position ? '' : ' found'}`;
  if (counted <= spans.length) return shown;
  const why = lacks.filtered ? 'filtered out' : lacks.untimed ? 'not timed' : 'merged';
  return `${shown}; ${formatCount(counted - spans.length)} more are ${why}`;
}

function Help(): VNode {
  return (
    <div id="help" popover="auto">
      <table class="small">
        <tbody>
          {HELP.map(([action, pointer, keys]) => (
            <tr>
              <th scope="row">{action}</th>
              <td>{pointer}</td>
              <td>
                <kbd>{keys}</kbd>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Toolbar(): VNode {
  const store = useStore();
  const { state, matches } = store;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter') stepThroughMatches(store, event.shiftKey ? -1 : 1);
    if (event.key !== 'Escape') return;
    event.preventDefault();
    document.getElementById('timeline')!.focus();
  };
  // Only the first letter of a search is a step in the browser's history.
  const search = (text: string): void => {
    const change = { search: text, highlight: false, bar: NONE };
    if (state.search === '' || state.highlight) store.go(change);
    else store.update(change);
  };
  const cannotStep = !matches?.spans.length;
  return (
    <div class="bar">
      <input
        id="search"
        type="search"
        placeholder="Search ( / )"
        aria-label="Search zones"
        autocomplete="off"
        value={state.search}
        onInput={({ currentTarget }) => search(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <button
        id="previous"
        aria-label="Previous match"
        disabled={cannotStep}
        onClick={() => stepThroughMatches(store, -1)}
      >
        ‹
      </button>
      <button
        id="next"
        aria-label="Next match"
        disabled={cannotStep}
        onClick={() => stepThroughMatches(store, 1)}
      >
        ›
      </button>
      <output id="matches" for="search">
        {describeMatches(store)}
      </output>
      {state.highlight && (
        <button
          id="highlighted"
          class="chip"
          title="Stop highlighting"
          onClick={() => store.go({ ...NO_ROW, row: state.row })}
        >
          <span>{store.ids.nameOf(state.row) + (state.bar === NONE ? '' : ', one bar')}</span> ×
        </button>
      )}
      <span class="spacer" />
      <button id="zoom-out" aria-label="Zoom out" onClick={() => zoom(store, -1)}>
        −
      </button>
      <button id="zoom-in" aria-label="Zoom in" onClick={() => zoom(store, 1)}>
        +
      </button>
      <button id="zoom-all" onClick={() => showAll(store)}>
        Show all
      </button>
      <button popovertarget="help" aria-label="Keys">
        ?
      </button>
      <Help />
    </div>
  );
}
