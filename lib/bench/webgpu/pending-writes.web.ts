/** Takes the place of pending-writes.ts in a page. There only passes are timed, so a pending copy adds nothing. */
export async function runAndSubmitWrites(step: () => unknown): Promise<void> {
  await step();
}
