// The script of the HTML report, which executes in the browser. scripts/bundle.js bundles it, and page.ts embeds the
// result.

import { render } from 'preact';
import { App } from './components/app';
import { decodeReport } from './decode';
import { listenToKeys } from './keys';
import { scrollOnRequest } from './page-scroll';
import { Store } from './store';

async function main(status: HTMLElement): Promise<void> {
  const payload = document.getElementById('payload')!;
  const report = await decodeReport(payload.textContent);
  payload.remove();
  document.title = report.commands.join(' and ') || 'GPU trace';
  const store = new Store(report);
  render(<App store={store} />, document.getElementById('app')!);
  listenToKeys(store);
  scrollOnRequest(store);
  if (store.state.highlight) store.reveal('panel');
  status.hidden = true;
  document.body.dataset.ready = 'true';
}

const status = document.getElementById('status')!;
main(status).catch((error: unknown) => {
  status.textContent = `This report cannot be shown: ${String(error)}. Make it again, or use a newer browser.`;
});
