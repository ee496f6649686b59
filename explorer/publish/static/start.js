// Ties a published page's controls and panel to the Python in its worker. It knows nothing of models.

const start = JSON.parse(document.getElementById("start").textContent);
const form = document.querySelector(".pe-explorer");
const status = document.getElementById("status");
const controls = [...form.querySelectorAll("[data-control]")];
// A page on disk may load a module only from a data address.
const moduleAddress = (code) => `data:text/javascript,${encodeURIComponent(code)}`;

// The page is "starting", "live" or "failed". While it is stale, page.css hides the answer.
const page = document.body.dataset;
function markStale(isStale) {
  document.body.toggleAttribute("data-stale", isStale);
}

function fail(cause) {
  if (page.state === "failed") return;
  if (page.state === "live" || controls.some((control) => control.typing)) markStale(true);
  page.state = "failed";
  status.querySelector("pre").textContent = cause;
  form.disabled = true;
}

// What panel.js expects of a widget's model.
const listeners = new Set();
const model = {
  on: (_, listener) => listeners.add(listener),
  off: (_, listener) => listeners.delete(listener),
  get: () => undefined,
  send: (message) => message.kind === "action" && send(message),
};

// One batch is with Python at a time. Meanwhile the rest waits here, of a drag only its last step.
let worker;
let isBusy = true; // Until there is a panel for the answer.
let waiting = [];
function send(message) {
  if (message.isStep && waiting.at(-1)?.isStep && waiting.at(-1).number === message.number) waiting.pop();
  waiting.push(message);
  if (page.state !== "live" && (message.kind !== "open" || location.hash)) markStale(true);
  flush();
}

function flush() {
  if (isBusy || !waiting.length || page.state === "failed") return;
  worker.postMessage({ messages: JSON.stringify(waiting) });
  [isBusy, waiting] = [true, []];
}

function showControls({ values, visible, pin }) {
  for (const control of controls) {
    const value = values[control.dataset.control];
    if (control.type === "checkbox") control.checked = value;
    else if (control.type === "radio") control.checked = control.value === value;
    else if (!control.typing && control.value !== value) control.value = value;
  }
  for (const tool of form.querySelectorAll("[data-tool]")) tool.classList.toggle("pe-hidden", !visible[tool.dataset.tool]);
  form.querySelector("[data-tool=pin]").textContent = pin;
}

function deliver(messages) {
  for (const message of messages) {
    if (message.kind !== "controls") listeners.forEach((listener) => listener(message));
    else if (!waiting.length) showControls(message); // Otherwise the reader is ahead of it.
  }
}

function receive({ answer, failure }) {
  if (!answer) fail(failure);
  if (page.state === "failed") return;
  deliver(JSON.parse(answer));
  if (!waiting.length) {
    page.state = "live";
    markStale(false);
  }
  isBusy = false;
  flush();
}

function report(control) {
  control.typing = false;
  const value = control.type === "checkbox" ? control.checked : control.value;
  send({ kind: "control", number: Number(control.dataset.control), value, isStep: control.type === "range" });
}

function listen() {
  const isControl = (target) => "control" in target.dataset;
  form.addEventListener("input", ({ target }) => {
    if (isControl(target) && target.type === "range") report(target);
    if (isControl(target) && target.type === "text") target.typing = true;
  });
  form.addEventListener("change", ({ target }) => isControl(target) && target.type !== "range" && report(target));
  form.addEventListener("focusout", ({ target }) => isControl(target) && target.typing && report(target));
  form.addEventListener("click", ({ target }) => {
    const { action, arguments: given } = target.dataset;
    if (action && !target.closest(".pe-panel")) send({ kind: "action", name: action, arguments: JSON.parse(given) });
  });
  addEventListener("hashchange", ({ newURL }) => send({ kind: "open", address: newURL }));
  addEventListener("beforeunload", () => dispatchEvent(new Event("explorer-leaving")));
}

async function begin() {
  page.state = "starting";
  send({ kind: "open", address: location.href });
  window.explorerFiles = Object.fromEntries(page.files.split(" ").map((name) => [name, Promise.withResolvers()]));
  addEventListener("load", () => Object.values(explorerFiles).forEach(({ reject }) => reject("A part of this page is missing.")));
  window.explorerPlotly = explorerFiles.plotly.promise;
  explorerPlotly.catch(fail);

  worker = new Worker(moduleAddress(start.worker), { type: "module" });
  worker.onmessage = ({ data }) => receive(data);
  worker.onerror = ({ message }) => fail(message ?? "This browser, or the site that shows the page, does not let it run.");
  worker.postMessage({ start: { content: start.content, catalog: start.catalog } });
  for (const [file, { promise }] of Object.entries(explorerFiles)) {
    if (file !== "plotly") promise.then((text) => worker.postMessage({ file, text }), fail);
  }

  const { default: panel } = await import(moduleAddress(start.panel));
  panel.initialize({ model });
  panel.render({ model, el: form.querySelector(".pe-views") });
  deliver(start.answer.filter(({ kind }) => kind === "show"));
  isBusy = false;
  flush();
}

showControls(start.answer.find(({ kind }) => kind === "controls"));
listen();
begin().catch(fail);
