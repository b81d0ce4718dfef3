// Wraps the page's own calls of timer queries, so that they give what they would untraced, errors too.

import { after, type Handler, intercept, type States } from '../webgpu/intercept';
import { GL, QUERY_METHODS } from './api';
import type { Context } from './context';

const begin: Handler<Context> = (context, { original, self, args }) => {
  const timer = args[0] === GL.TIME_ELAPSED ? context.liveTimer : undefined;
  // While the page's query is open something always runs, so the browser refuses a second one.
  if (!timer || timer.pageQuery) return original.apply(self, args);
  context.interrupt();
  const result = original.apply(self, args);
  timer.afterPageBegan();
  return result;
};

const end: Handler<Context> = (context, { original, self, args }) => {
  const timer = args[0] === GL.TIME_ELAPSED ? context.liveTimer : undefined;
  if (timer?.pageQuery) context.forgetReading();
  else if (timer) context.interrupt();
  const result = original.apply(self, args);
  timer?.afterPageEnded();
  return result;
};

const getResult: Handler<Context> = ({ liveTimer: timer }, { original, self, args }) => {
  // The browser refuses to tell of a query that runs.
  if (timer?.pageQuery && args[0] === timer.pageQuery)
    return original.apply(self, args.with(0, timer.running));
  const result = original.apply(self, args);
  return timer ? timer.pageResult(args[0], args[1], result) : result;
};

const getCurrent: Handler<Context> = ({ liveTimer: timer }, { original, self, args }) => {
  const result = original.apply(self, args);
  return timer?.running && result === timer.running ? timer.pageQuery : result;
};

/** Deleting a query that runs ends it. */
const remove = after<Context>((context, [query]) => {
  const timer = context.liveTimer;
  if (!query || query !== timer?.pageQuery) return;
  timer.pageQuery = null;
  context.forgetReading();
  if (timer.running !== query) timer.end();
  timer.afterPageEnded();
});

/** Takes the class of WebGL 2, or that of an extension. */
export function wrapPageQueries(prototype: object, contexts: States<Context>): void {
  for (const [, ...names] of QUERY_METHODS) {
    const handlers = [begin, end, getResult, getCurrent, remove];
    intercept(prototype, contexts, Object.fromEntries(names.map((name, i) => [name, handlers[i]])));
  }
}
