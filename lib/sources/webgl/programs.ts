// A program is a kernel. It is known by the code that it was linked from, and named by the SHADER_NAME in that.

import { createSideTable } from '../../util/side-table';
import { hashOf, registerKernel } from '../webgpu/pipelines';
import type { PipelineName } from '../webgpu/queries/definitions';
import { callOwn } from './api';

/** What stands for a linked program where a pipeline is asked for. Linking it again makes another. */
export interface Program {
  readonly label: '';
  /** Its kernel's identity, as a number. */
  readonly content: number;
  /** It has one once it has been drawn with. */
  name?: PipelineName;
}

/** Babylon.js puts the stage before the name, and may put a URL, the code itself or "[object Object]" in its place. */
const SHADER_NAME =
  /^[ \t]*#define[ \t]+SHADER_NAME[ \t]+(?:(?:vertex|fragment):)?([^\s/:?=[][^\n\r/:?=]{0,99})\r?$/m;
/** three.js leaves the name empty for a material that has none, and gives its class here. */
const SHADER_TYPE = /^#define SHADER_TYPE (\w+)$/m;
/** PixiJS and luma.gl end each name in its stage, and PixiJS then in a counter. */
const STAGE = /[-_](vertex|fragment|vs|fs)([-_]shader)?(-\d+)?$/;

const programs = createSideTable<Program>();

/** Call this when the page links it. */
export function describeProgram(gl: object, linked: object): Program {
  const shaders = callOwn<object[] | null>(gl, 'getAttachedShaders', linked) ?? [];
  const codes = shaders.map((shader) => callOwn<string | null>(gl, 'getShaderSource', shader) ?? '');
  // An older program may have let go of its shaders.
  const hashes = codes.length > 0 ? codes.map(hashOf).sort() : [hashOf(String(Math.random()))];
  const identity = hashOf(hashes.join()) + hashes[0];
  const names = codes.map((code) =>
    (SHADER_NAME.exec(code) ?? SHADER_TYPE.exec(code))?.[1].trim().replace(STAGE, ''),
  );
  const program = { label: '', content: parseInt(identity.slice(0, 8), 16) } as const;
  registerKernel(program, {
    identity,
    defaultName: names.findLast(Boolean) ?? `shader_${identity.slice(0, 8)}`,
    functions: [],
    entryPoint: '',
    workgroupSize: '',
    wgsl: '',
    glsl: codes.join('\n'),
  });
  programs.set(linked, program);
  return program;
}

export const knownProgram = (linked: unknown): Program | undefined => programs.get(linked);
