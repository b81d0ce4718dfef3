import { displayWidth } from './display-width';
import { realNowMs } from './real-clock';
import { writeStderr } from './write';

/** Work that ends sooner than this shows no bar. */
const DELAY_MS = 300;
const REDRAW_MS = 100;
const MAX_BAR_WIDTH = 30;
const CLEAR_LINE = '\r\x1b[K';

/** A progress bar on stderr, if that is a terminal. */
export class ProgressBar {
  readonly #enabled: boolean;
  #nextDrawMs = realNowMs() + DELAY_MS;
  #shown = false;

  constructor(
    private readonly label: string,
    quiet = false,
  ) {
    this.#enabled = !quiet && process.stderr.isTTY && process.env.TERM !== 'dumb';
  }

  /**
   * `share` is the fraction that is done, from 0 to 1. If it is not finite, as when the input is a pipe of unknown
   * length, nothing is drawn.
   */
  update(share: number): void {
    if (!this.#enabled || !Number.isFinite(share) || realNowMs() < this.#nextDrawMs) return;
    this.#nextDrawMs = realNowMs() + REDRAW_MS;
    const done = Math.min(share, 1);
    const width = Math.max(
      0,
      Math.min(MAX_BAR_WIDTH, (process.stderr.columns || 80) - displayWidth(this.label) - 9),
    );
    const bar = '#'.repeat(Math.floor(done * width)).padEnd(width);
    writeStderr(`${CLEAR_LINE}${this.label} [${bar}] ${Math.floor(100 * done)}%`);
    this.#shown = true;
  }

  /** Shows its label at once, for a wait whose length is unknown. */
  begin(): void {
    if (!this.#enabled) return;
    writeStderr(`${CLEAR_LINE}${this.label}…`);
    this.#shown = true;
  }

  clear(): void {
    if (this.#shown) writeStderr(CLEAR_LINE);
    this.#shown = false;
  }
}
