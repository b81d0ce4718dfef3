// Labels each draw of three.js's WebGLRenderer with its object and material, and names each render pass after its scene
// or its composer's pass.

import { currentLayer, inPass } from './current-layer';
import { hookMethod, labelled } from './hook-method';
import { joinNames, type Named, nameOf } from './three';
import { attempt, type Fail, watchField } from './watching';

interface Pass extends Named {
  material?: Named;
  scene?: Named;
}

/** A field of the EffectComposer of three.js, and one of that of the package postprocessing. */
const COMPOSER_FIELDS = ['renderTarget1', 'autoRenderToScreen'];

let watchesComposers = false;

/** A minifier leaves a class a name of a letter or two. But many passes name their targets, as in "UnrealBloomPass.h0". */
function classOf(pass: Pass): string {
  const { name } = pass.constructor;
  if (name.length > 3) return name;
  const textures = Object.values(pass).map((field) => (field as { texture?: Named } | null)?.texture?.name);
  return /\w+Pass(?=\.)/.exec(textures.join())?.[0] ?? '';
}

function nameOfPass(pass: Pass): string {
  const [own, inner] = [classOf(pass), pass.material?.name || pass.scene?.name];
  return pass.name || (/^(Shader|Render)Pass$/.test(own) ? inner || own : own || inner) || 'Pass';
}

function hookComposer(composer: object, fail: Fail): void {
  if (!('addPass' in composer)) return;
  const named = labelled((_, pass) => nameOfPass(pass as Pass), fail, inPass);
  hookMethod<{ passes: Pass[] }>(
    composer,
    'the composer',
    'render',
    (render) =>
      function (...args) {
        attempt(fail, () => this.passes.forEach((pass) => hookMethod(pass, 'a pass', 'render', named)));
        return render.apply(this, args);
      },
  );
}

/** A pass of post-processing draws a mesh that has no name, and no scene around it. */
function drawLabel([, , , material, object]: unknown[]): string {
  const { name, parent } = object as Named & { parent: unknown };
  return joinNames(
    name || (!parent && currentLayer.pass) || nameOf(object as Named),
    nameOf(material as Named),
  );
}

const sceneLabel = ([scene]: unknown[]): string => String((scene as Named).name || (currentLayer.pass ?? ''));

/** Takes each event for the developer tools. */
export function observeWebgl(event: unknown, fail: Fail): void {
  attempt(fail, () => {
    const { detail } = event as { detail?: { renderBufferDirect?: unknown; shadowMap?: unknown } };
    if (!detail?.renderBufferDirect) return;
    hookMethod(detail, 'the renderer', 'renderBufferDirect', labelled(drawLabel, fail));
    hookMethod(detail, 'the renderer', 'render', labelled(sceneLabel, fail, inPass));
    hookMethod(
      detail.shadowMap,
      'the shadow map',
      'render',
      labelled(() => 'shadow map', fail, inPass),
    );
    if (watchesComposers) return;
    watchesComposers = true;
    // A composer announces itself nowhere, but minifiers keep the names of its fields.
    for (const field of COMPOSER_FIELDS)
      watchField(Object.prototype, field, fail, (composer) => hookComposer(composer, fail));
  });
}
