// Traces with very many of one thing. Each function fills a trace for writeTrace().

function manyProcesses(addProcess, count) {
  for (let i = 0; i < count; i++) addProcess({ pid: i + 1 }).submit({ start: 10 * i, end: 10 * i + 5 });
}

function nestedWindows(addProcess, count) {
  const [app, windows] = [addProcess(), []];
  for (let i = 0; i < count; i++) {
    windows.push(app.beginWindow('level', 10 * i, { parent: windows.at(-1) }));
    app.submit({ start: 10 * i, end: 10 * i + 5 });
  }
  for (const window of windows.reverse()) app.endWindow(window, 10 * count);
}

module.exports = { manyProcesses, nestedWindows };
