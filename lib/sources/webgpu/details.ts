import { DETAILS } from '../../format/records';

/** The numbers of the details from which the wrappers of WebGPU do more. */
export const [SUBMIT, BARRIER, DISPATCH, DRAW] = (['submit', 'barrier', 'dispatch', 'draw'] as const).map(
  (detail) => DETAILS.indexOf(detail),
);
