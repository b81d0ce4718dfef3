// The flags with which a browser is started.

import { readdirSync } from 'node:fs';

const ALWAYS = [
  '--remote-debugging-pipe',
  // Timestamps between the draws and dispatches of a pass, and WebGPU where it is not on by default.
  '--enable-unsafe-webgpu',
  // Timestamps that are not rounded, and the adapter's full name.
  '--enable-webgpu-developer-features',
  // WebGL's timer queries, where they are not on by default.
  '--enable-webgl-developer-extensions',
  // A new profile would ask questions, download components and use the user's keychain.
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-search-engine-choice-screen',
  '--disable-component-update',
  '--disable-background-networking',
  '--disable-sync',
  '--password-store=basic',
  '--use-mock-keychain',
  // The page runs at its full speed while the terminal is in front of it.
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
];

/** On Linux, a canvas can show WebGPU's work only if the browser draws with Vulkan too. */
const VULKAN = ['--enable-features=Vulkan', '--use-angle=vulkan'];
const SWIFTSHADER = [
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
];

/** Flags whose value is a list. A browser heeds only the last of each flag. */
const LISTS = /^(--(?:en|dis)able-(?:blink-|dawn-)?features)=(.*)/s;

export function hasDisplay(): boolean {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  return process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY);
}

/** Whether Linux shows this process any GPU. */
export function hasGpuDevice(): boolean {
  return readdirSync('/dev').some((name) => /^(dri|nvidiactl|dxg)$/.test(name));
}

/** The sets of flags that may give the browser a GPU, best first. The last needs none. */
export function graphicsChoices(isHeadless: boolean): string[][] {
  if (process.platform !== 'linux') return [[]];
  if (!hasGpuDevice()) return [SWIFTSHADER];
  return [...(isHeadless ? [[...VULKAN, '--disable-vulkan-surface']] : [VULKAN, []]), SWIFTSHADER];
}

/** `given` come last, and so win. */
export function browserFlags(isHeadless: boolean, given: readonly string[]): string[] {
  const all = [
    ...ALWAYS,
    ...(isHeadless ? ['--headless', '--enable-gpu'] : []),
    // Chromium refuses to start as root with its sandbox.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...given,
  ];
  const lists = new Map<string, string>();
  return all.map((flag) => {
    const [, name, items] = LISTS.exec(flag) ?? [];
    if (!name) return flag;
    lists.set(name, lists.has(name) ? `${lists.get(name)},${items}` : items);
    return `${name}=${lists.get(name)}`;
  });
}
