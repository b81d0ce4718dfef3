import { memoize } from '../../../../util/memoize';

const FONT = '12px system-ui, sans-serif';

/** Draws on a canvas with the colours of the style sheet. Make a new one when the theme changes. */
export class Brush {
  readonly #style = getComputedStyle(document.documentElement);
  readonly #probe = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;
  /** A canvas knows no CSS variables, and takes longer to parse oklch() than to fill with it. */
  readonly #rgbOf = memoize((color: string) => {
    this.#probe.fillStyle = color.replace(/var\((.*?)\)/g, (_, name: string) =>
      this.#style.getPropertyValue(name),
    );
    this.#probe.fillRect(0, 0, 1, 1);
    return `rgb(${this.#probe.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`;
  });
  readonly #widthOfCharacter = memoize((character: string) => this.context.measureText(character).width);

  constructor(readonly context: CanvasRenderingContext2D) {}

  /** Call it before each picture. */
  begin(): void {
    const { context } = this;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.font = FONT;
    context.textBaseline = 'middle';
  }

  fill(color: string, x: number, y: number, width: number, height: number, alpha = 1): void {
    this.context.globalAlpha = alpha;
    this.context.fillStyle = this.#rgbOf(color);
    this.context.fillRect(x, y, width, height);
  }

  outline(color: string, x: number, y: number, width: number, height: number): void {
    this.context.globalAlpha = 1;
    this.context.strokeStyle = this.#rgbOf(color);
    this.context.lineWidth = 2;
    this.context.strokeRect(x, y, width, height);
  }

  /** It ignores kerning, so that texts need no cache of their own. */
  widthOf(text: string): number {
    let width = 0;
    for (const character of text) width += this.#widthOfCharacter(character);
    return width;
  }

  /** Writes as much of a text as fits in `room`, and returns the width of that. */
  text(color: string, text: string, x: number, y: number, room = Infinity, alpha = 1): number {
    const ellipsis = this.#widthOfCharacter('…');
    let [width, fitting, fittingWidth] = [0, 0, 0];
    for (const character of text) {
      width += this.#widthOfCharacter(character);
      if (width > room) break;
      if (width + ellipsis <= room) [fitting, fittingWidth] = [fitting + character.length, width];
    }
    this.context.globalAlpha = alpha;
    this.context.fillStyle = this.#rgbOf(color);
    this.context.fillText(width > room ? `${text.slice(0, fitting)}…` : text, x, y);
    return width > room ? fittingWidth + ellipsis : width;
  }
}
