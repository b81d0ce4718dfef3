// The text that says in which windows some work was encoded. It is empty if there are none. Otherwise it is numbers with
// spaces between them: the session and the name of the innermost window, and then for each window, oldest first, its id,
// its name, and 1 if it is scoped or else 0. native/vulkan/layer/zones/webgpu_markers.cc reads it too.

/** A text that lists fewer windows than this lists all that the work was encoded in. C++ calls it kCompleteList. */
export const COMPLETE_LIST = 8;

export interface MarkedWindow {
  readonly id: number;
  readonly name: number;
  /** Only the code in the async context of its call of zone() is inside it. */
  readonly isScoped: boolean;
}

export function writeWindows(
  session: number,
  innermostName: number,
  windows: readonly MarkedWindow[],
): string {
  let text = `${session} ${innermostName}`;
  for (const { id, name, isScoped } of windows) text += ` ${id} ${name} ${isScoped ? '1' : '0'}`;
  return text;
}

export function readWindows(text: string): { innermostName: number; windows: MarkedWindow[] } {
  const [, innermostName, ...numbers] = text.split(' ').map(Number);
  const windows = [];
  for (let i = 0; i < numbers.length; i += 3)
    windows.push({ id: numbers[i], name: numbers[i + 1], isScoped: numbers[i + 2] === 1 });
  return { innermostName, windows };
}

/** Whether it is known which of several concurrent windows the work belongs to. */
export function hasOwner(text: string): boolean {
  return text !== '' && readWindows(text).windows.some(({ isScoped }) => isScoped);
}
