/** Takes the place of progress-bar.ts in a page, which has no terminal. */
export class ProgressBar {
  update(): void {}

  clear(): void {}
}
