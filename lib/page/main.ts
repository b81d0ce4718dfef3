// The recorder, which `gpu-tracer run URL` runs in each document and Worker before its first script.
// scripts/bundle.js makes dist/recorder.js of it, in which *.page.ts, or else *.web.ts, takes the place of its twin.

import { currentLayer } from '../libraries/current-layer';
import { labelForRun } from '../libraries/labelling';
import { source } from '../sources/webgpu/queries/source';
import { sharedBetweenCopies } from '../util/shared-between-copies';
import { labelLibraries } from './libraries';
import { type RecorderSettings, RUN_KEY, type RunInPage, type Send } from './messages';
import { leaveNewDevices, record } from './record';
import { scope } from './scope';

/** lib/browser/recorder-script.ts gives it. */
declare const RECORDER_SETTINGS: RecorderSettings;

const settings = RECORDER_SETTINGS;
const send = Reflect.get(scope, settings.binding) as Send | undefined;
Reflect.deleteProperty(scope, settings.binding);

const own: RunInPage = { record, leaveNewDevices };
// After an earlier `run --attach`, that one's recorder knows the page's devices.
const run = sharedBetweenCopies(RUN_KEY, own);
if (send) run.current = { settings, send, finishes: [run.record(settings, send)] };
// A tracer of the page's own may have come and gone.
if (settings.names) currentLayer.isOff = false;
if (settings.names && run === own) labelLibraries(labelForRun((text) => source.warn(0, text)));

// Without an export, the bundler takes this file for CommonJS, and wraps every module.
export {};
