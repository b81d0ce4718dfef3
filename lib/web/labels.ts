import { noteForTracers } from '../libraries/labelling';
import { labelLibraries } from '../page/libraries';
import type { Session } from '../sources/common/session';
import type { watchWebgl } from '../sources/webgl';
import type { CommonSettings } from '../tracer/common-options';
import { keepLabelsOnForQueries, wantsLabels } from '../tracer/labels';
import { findShared } from '../util/shared-between-copies';

/** Has the libraries of this document or Worker label their layers, until the session closes. */
export function labelInPage(settings: CommonSettings, session: Session): void {
  if (!wantsLabels(settings)) return;
  keepLabelsOnForQueries(session);
  labelLibraries(noteForTracers, findShared<typeof watchWebgl>('webgl.1'));
}
