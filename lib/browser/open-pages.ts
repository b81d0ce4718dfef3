import { Incidents } from './incidents';
import { ignore, type Session } from './session';
import type { Target } from './target';

/** Keeps track of a run's pages, and of what goes wrong in them. */
export class OpenPages {
  readonly sessions = new Set<Session>();
  readonly incidents: Incidents;

  /** `startMs` is on the browser's wall clock. `isUnattended`: nobody could answer a dialog. */
  constructor(
    startMs: number,
    private readonly isUnattended: boolean,
  ) {
    this.incidents = new Incidents(startMs);
  }

  /** Call it before the target runs. */
  watch(target: Target): void {
    const { session, type } = target;
    this.incidents.watch(target);
    if (type !== 'page') return;
    this.sessions.add(session);
    void session.closed.then(() => this.sessions.delete(session));
    session.on('Page.javascriptDialogOpening', ({ type }) => {
      if (this.isUnattended)
        session.send('Page.handleJavaScriptDialog', { accept: type === 'beforeunload' }).catch(ignore);
    });
  }
}
