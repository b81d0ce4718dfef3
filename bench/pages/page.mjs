// Draws when it is told to, and posts how fast it was. The query names the scene.
const { drawFrame, finish, gpuName } = await import(
  `./${new URLSearchParams(location.search).get('scene')}.mjs`
);

/** It ends with a wait for the GPU, so that frames which are only queued do not count as drawn. */
async function drawFor(ms) {
  const startMs = performance.now();
  let [frames, scriptMs] = [0, 0];
  for (; performance.now() - startMs < ms; frames++) {
    await new Promise(requestAnimationFrame);
    const frameMs = performance.now();
    drawFrame();
    scriptMs += performance.now() - frameMs;
  }
  await finish();
  return { rate: (1000 * frames) / (performance.now() - startMs), scriptMs: scriptMs / frames };
}

// The server answers when it is this page's turn, with for how long to draw. 0 ends the page.
for (let figures = {}; ;) {
  const body = JSON.stringify({ ...figures, adapter: gpuName });
  const ms = await (await fetch(location.pathname, { method: 'POST', body })).json();
  if (ms === 0) break;
  figures = await drawFor(ms);
}
document.title = 'done';
