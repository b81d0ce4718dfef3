// What `gpu-tracer run` cannot see in browsers, and in Deno without permissions.

import { basename } from 'node:path';

export const BROWSER =
  'To trace a page, use "gpu-tracer run URL", or "run --attach" for Electron, or gpu-tracer/playwright in a test. ' +
  "This command runs a browser, whose pages are not seen: at most the browser's own Vulkan work is, without names.";

const DENO_PERMISSIONS =
  "Deno's WebGPU is traced with its labels only if the command has -A, or --allow-env, --allow-read, --allow-write and " +
  '--allow-sys. Without them only the Vulkan layer can see it.';

const BROWSER_NAME =
  /^(chrom(e|ium)(-.*)?|google[- ]chrome.*|msedge|microsoft[- ]edge.*|brave.*|firefox.*|safari|electron)(\.exe)?$/i;

/** Whether this is the command line of a helper process of Chromium, Electron or Firefox. */
export function isBrowserProcess(command: string): boolean {
  return / (--type=(gpu-process|zygote|renderer)|-contentproc) /.test(`${command} `);
}

/** The warnings that the command itself calls for. */
export function limitsOfCommand([file, ...args]: string[]): string[] {
  const name = basename(file);
  if (BROWSER_NAME.test(name)) return [BROWSER];
  if (!/^deno(\.exe)?$/.test(name) || args[0] === 'task' || args[0] === 'eval') return [];
  const allows = (permission: string, letter: string): boolean =>
    args.some(
      (arg) =>
        arg === '--allow-all' ||
        arg === `--allow-${permission}` ||
        new RegExp(`^-[A-Z]*[A${letter}][A-Z]*$`).test(arg),
    );
  return allows('env', 'E') && allows('read', 'R') && allows('write', 'W') && allows('sys', 'S')
    ? []
    : [DENO_PERMISSIONS];
}
