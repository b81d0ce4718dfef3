/** Says in which windows of a tracer work is being encoded and submitted. */
export interface WindowTracker {
  /** The text of window-marker.ts. */
  windowsOfEncodedWork(): string;
  /** The id of the innermost window that the calling code is in, or 0. */
  innermostWindow(): number;
  /**
   * Tells the session who is about to submit, if other windows are open too. `isAllOwned` says whether all the work has
   * a known owner. If it returns true, call endSubmit() after the submit.
   */
  beginSubmit(isAllOwned: () => boolean): boolean;
  endSubmit(): void;
}

/** The windows of the last tracker in which work is being encoded, as the text of window-marker.ts. */
export function encodingWindows(trackers: readonly WeakRef<WindowTracker>[]): string {
  return trackers.at(-1)?.deref()?.windowsOfEncodedWork() ?? '';
}

/** Calls `submit`, whose submissions then belong to the windows that the caller is in. */
export function submitInWindows<T>(
  trackers: readonly WeakRef<WindowTracker>[],
  isAllOwned: () => boolean,
  submit: () => T,
): T {
  if (trackers.length === 0) return submit();
  const told: WindowTracker[] = [];
  for (const each of trackers) {
    const tracker = each.deref();
    if (tracker?.beginSubmit(isAllOwned)) told.push(tracker);
  }
  try {
    return submit();
  } finally {
    for (const tracker of told) tracker.endSubmit();
  }
}
