// If each copy of the package in a thread wrapped WebGPU, it would take the other's passes for the program's. So all use the
// source of the first copy that has loaded this file.

import { sharedBetweenCopies } from '../../../util/shared-between-copies';

export const loadQueries = sharedBetweenCopies(
  'queries.2',
  () => require('./index') as typeof import('./index'),
);
