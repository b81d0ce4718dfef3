import { type Client, source } from '../webgpu/queries/source';

let isLeft = false;

/** What the run and the page's tracers want of WebGL. It is undefined if nothing is to be traced. */
export const webglClient = (): Client | undefined => (isLeft ? undefined : source.wantedOf(0));

/** A quicker way to ask whether there is such a client. */
export const isWebglWanted = (): boolean => !isLeft && source.clients.size > 0;

/** From now on, this copy of the package leaves WebGL to another. */
export function leaveWebgl(): void {
  source.endOpenWork();
  isLeft = true;
}
