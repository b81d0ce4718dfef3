import type { VNode } from 'preact';
import { TABS } from '../state';
import type { Store } from '../store';
import { Findings } from './findings';
import { FlameGraph } from './flame-graph';
import { FrameChart } from './frame-chart';
import { Header } from './header';
import { StoreContext, useRenderOn } from './hooks';
import { TablePane } from './table-pane';
import { Timeline } from './timeline';

export function App({ store }: { store: Store }): VNode {
  useRenderOn(store.events, 'state');
  const { report, state } = store;
  const titles = { table: 'Table', flame: 'Flame graph', findings: `Findings (${report.findings.length})` };
  return (
    <StoreContext.Provider value={store}>
      <Header />
      <main>
        {report.frames.length > 0 && <FrameChart />}
        <Timeline>
          <nav id="tabs" aria-label="Views">
            {TABS.map((tab) => (
              <button aria-pressed={tab === state.tab} onClick={() => store.go({ tab })}>
                {titles[tab]}
              </button>
            ))}
          </nav>
        </Timeline>
        {state.tab === 'table' && <TablePane />}
        {state.tab === 'flame' && <FlameGraph />}
        {state.tab === 'findings' && <Findings />}
      </main>
    </StoreContext.Provider>
  );
}
