// Shows the blocks that Python sends. Redraws only what changed, and a chart only while it is in sight.

const CONFIG = { displayModeBar: false };

function element(tag, className, parent) {
  const made = Object.assign(document.createElement(tag), { className });
  parent?.append(made);
  return made;
}

const address = (bytes, type) => URL.createObjectURL(new Blob([bytes], { type }));

// The served page starts loading plotly.js itself. Elsewhere the first chart asks the kernel for it.
function plotly(model) {
  return (window.explorerPlotly ??= new Promise((resolve) => {
    model.on("msg:custom", (message, buffers) => {
      if (message.kind !== "plotly") return;
      const script = element("script", "", document.head);
      script.onload = () => resolve(window.Plotly);
      script.src = address(buffers[0], "text/javascript");
    });
    model.send({ kind: "plotly" });
  }));
}

const withoutPositions = (key, value) =>
  ["x", "y"].includes(key) && Array.isArray(value) ? [value.length, value.includes(null)] : value;

function chart(node, model) {
  const plot = element("div", "pe-plot", node);
  const saving = element("div", "pe-save", node);
  plot.setAttribute("role", "img");
  let block, near, drawn;

  async function draw() {
    const Plotly = await plotly(model);
    if (!plot.clientWidth || (!near && !node.closest(".pe-printout"))) return;
    if (drawn?.block === block && drawn.width === plot.clientWidth) return;
    const [before, width] = [drawn?.frame, plot.clientWidth];
    const { data, layout } = structuredClone(block.figure);
    drawn = { block, width, frame: JSON.stringify([width, block.figure], withoutPositions) };
    // Where only points moved, an instant transition redraws the traces and spares the axes and legend.
    const fixed = layout.xaxis?.range && layout.yaxis?.range && data.every(({ type }) => type === "scatter");
    if (fixed && drawn.frame === before) layout.transition = { duration: 0 };
    try {
      await Plotly.react(plot, data, { ...layout, width }, CONFIG);
    } catch (error) {
      Plotly.purge(plot); // An empty space misleads less than the chart from before.
      drawn.frame = null;
      throw error;
    }
  }

  for (const format of ["png", "svg"]) {
    const button = element("button", "", saving);
    button.textContent = format.toUpperCase();
    button.title = `Download this chart as ${button.textContent}`;
    button.onclick = async () => {
      const size = { width: 900, height: block.figure.layout.height * 1.4, scale: format === "png" ? 2 : 1 };
      const Plotly = await plotly(model);
      await Plotly.downloadImage(structuredClone(block.figure), { format, filename: block.name, ...size });
      say(`Downloaded “${block.name}.${format}”.`);
    };
  }
  const watchers = [
    new ResizeObserver(draw),
    new IntersectionObserver((seen) => ((near = seen.at(-1).isIntersecting), draw()), { rootMargin: "60px" }),
  ];
  watchers.forEach((watcher) => watcher.observe(plot));
  const printing = () => ((near = true), draw());
  addEventListener("beforeprint", printing);
  node.draw = draw;
  node.dispose = () => {
    removeEventListener("beforeprint", printing);
    watchers.forEach((watcher) => watcher.disconnect());
    window.Plotly?.purge(plot);
  };
  return (next) => {
    block = next;
    plot.style.height = `${block.figure.layout.height}px`;
    plot.setAttribute("aria-label", block.text);
    draw();
  };
}

const FIELDS = "input, select, textarea";
const identity = ({ dataset, type, value }) => [dataset.action, dataset.arguments, type === "radio" && value].join();

// Keeps what the reader has opened, the focus, and text that is still being typed.
function html(node) {
  return (block) => {
    const open = [...node.querySelectorAll("details")].map((one) => one.open);
    const focused = node.contains(document.activeElement) ? document.activeElement : null;
    const { value, selectionStart, selectionEnd, typing } = focused ?? {};
    node.redrawing = true; // Chromium reports a change of the field that is being removed.
    node.innerHTML = block.html;
    node.redrawing = false;
    node.querySelectorAll("details").forEach((one, at) => (one.open = open[at] ?? one.open));
    if (!focused?.dataset.action) return;
    const successor = [...node.querySelectorAll("[data-action]")].find((one) => identity(one) === identity(focused));
    successor?.focus({ preventScroll: true });
    if (successor && typing) Object.assign(successor, { value, typing });
    if (successor?.value === value && selectionStart != null) successor.setSelectionRange(selectionStart, selectionEnd);
  };
}

function row(node, model) {
  node.dispose = () => reconcile(node, [], model);
  return (block) => {
    node.className = block.style;
    reconcile(node, block.blocks, model);
  };
}

function reconcile(parent, blocks, model) {
  const nodes = [...parent.children];
  blocks.forEach((block, at) => {
    let node = nodes[at];
    if (node?.kind !== block.kind) {
      const old = node;
      node = Object.assign(element("div", `pe-${block.kind}`), { kind: block.kind });
      node.update = { chart, html, row }[block.kind](node, model);
      old?.dispose?.();
      old ? old.replaceWith(node) : parent.append(node);
    }
    const shown = JSON.stringify(block);
    if (shown !== node.shown) node.update(block);
    node.shown = shown;
  });
  for (const node of nodes.slice(blocks.length)) {
    node.dispose?.();
    node.remove();
  }
}

// A line at the foot of the window. An error stays until it is clicked or replaced.
function say(text, { error = false, lasting = error } = {}) {
  const line = document.querySelector(".pe-toast") ?? element("div", "pe-toast", document.body);
  line.setAttribute("role", error ? "alert" : "status");
  line.textContent = text;
  line.onclick = ({ target }) => target === line && line.remove();
  clearTimeout(line.timer);
  if (!lasting) line.timer = setTimeout(() => line.remove(), 5000);
  return line;
}

function save(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(element("a", ""), { download: name, href }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  say(`Downloaded “${name}”.`);
}

async function savePicture(button) {
  const svg = button.closest(".pe-picture").querySelector("svg");
  let picture = new XMLSerializer().serializeToString(svg);
  if (button.dataset.picture.endsWith(".png")) {
    const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(picture)}` });
    await image.decode();
    const { width, height } = svg.viewBox.baseVal;
    const canvas = Object.assign(element("canvas", ""), { width: 4 * width, height: 4 * height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    picture = await new Promise((resolve) => canvas.toBlob(resolve));
  }
  save(button.dataset.picture, [picture]);
}

// navigator.clipboard does not exist in a room, which is plain HTTP. This works everywhere, soon after a click.
function copy(text) {
  const focused = document.activeElement;
  const field = element("textarea", "", say("Press Ctrl+C (⌘C on a Mac) to copy this:", { lasting: true }));
  Object.assign(field, { value: text, readOnly: true, ariaLabel: "Text to copy" });
  field.focus();
  field.select();
  if (!document.execCommand("copy")) return;
  say("Copied.");
  focused?.focus({ preventScroll: true });
}

async function print(model) {
  await plotly(model);
  await Promise.all([...document.querySelectorAll(".pe-printout .pe-chart")].map((node) => node.draw()));
  window.print();
  say("The print-out is ready.");
}

// Browsers refuse an address that changes as often as a slider moves, so each change is followed by a pause.
function addressKeeper(part) {
  let unwritten = null;
  let pause;
  function flush() {
    pause = clearTimeout(pause);
    if (unwritten === null) return;
    history.replaceState(history.state, "", Object.assign(new URL(location), { [part]: unwritten }));
    unwritten = null;
    pause = setTimeout(flush, 350);
  }
  function remember(query) {
    unwritten = query;
    if (!pause) flush();
  }
  return { flush, remember };
}

// Messages, unlike a widget's state, are not sent again after an outage. Returns how to stop listening.
function onReconnect(model, handle) {
  const changed = model.widget_manager?.kernel?.connectionStatusChanged;
  const listener = (_, status) => status === "connected" && handle();
  changed?.connect(listener);
  return () => changed?.disconnect(listener);
}

function initialize({ model }) {
  const { voila, published } = document.body.dataset;
  const ownsAddress = Boolean(voila || published); // In JupyterLab the window is not ours.
  const { remember, flush } = addressKeeper(published ? "hash" : "search");
  const downloads = new Map();
  const askForPiece = (id) => model.send({ kind: "piece", id, at: downloads.get(id).parts.length });
  const handlers = {
    download({ id, name }) {
      if (!downloads.has(id)) downloads.set(id, { name, parts: [], size: 0 });
      say(`Preparing “${name}”…`, { lasting: true });
      askForPiece(id);
    },
    piece({ id, at, last }, [bytes = ""]) {
      const file = downloads.get(id);
      if (file?.parts.length !== at) return;
      file.parts.push(new Blob([bytes]));
      file.size += file.parts[at].size;
      if (!last) {
        say(`Downloading “${file.name}”: ${Math.round(file.size / 1e6)} MB so far…`, { lasting: true });
        return askForPiece(id);
      }
      downloads.delete(id);
      model.send({ kind: "downloaded", id });
      save(file.name, file.parts);
    },
    failed: ({ id, text }) => (downloads.delete(id), say(text, { error: true })),
    save: ({ name, text }) => save(name, [text]),
    copy: ({ text }) => copy(text),
    print: () => print(model),
    remember: ({ query }) => ownsAddress && remember(query),
  };
  model.on("msg:custom", (message, buffers) => handlers[message.kind]?.(message, buffers ?? []));

  const leaving = (event) => (flush(), model.get("unsaved") && event.preventDefault());
  addEventListener("explorer-leaving", leaving);
  const stop = onReconnect(model, () => model.send({ kind: "resume" }));
  return () => (stop(), removeEventListener("explorer-leaving", leaving));
}

function render({ model, el }) {
  const root = element("div", "pe-panel pe-stack", el);
  const leaving = new AbortController();
  const listen = (target, type, handle) => target.addEventListener(type, handle, { signal: leaving.signal });

  // Replacing a button between its press and its release would swallow the click.
  let pressed, waiting, edition;
  function draw() {
    if (pressed || !waiting) return;
    // Text that is being typed for one subject must not turn up in the same field of the next.
    const focused = document.activeElement;
    if (waiting.edition !== edition && root.contains(focused) && focused.typing) release(focused);
    reconcile(root, waiting.blocks, model);
    edition = waiting.edition;
    waiting = null;
  }
  // The field's next blocks are drawn even if they are the same, so that a refused value does not stay.
  function release(field) {
    field.typing = false;
    for (let node = field; node && node !== root; node = node.parentElement) node.shown = null;
  }
  listen(root, "pointerdown", ({ target }) => (pressed = !target.closest("select") && target.closest(".pe-html")));
  for (const type of ["pointerup", "pointercancel", "blur", "contextmenu"]) {
    listen(window, type, () => pressed && setTimeout(() => ((pressed = false), draw())));
  }
  const receive = (message) => message.kind === "show" && ((waiting = message), draw());
  model.on("msg:custom", receive);

  async function act({ dataset }, extra) {
    document.querySelector(".pe-toast[role=alert]")?.remove();
    const message = { kind: "action", name: dataset.action, arguments: { ...JSON.parse(dataset.arguments), ...extra }, edition };
    await window.explorerSettled; // See theme.js.
    model.send(message);
  }
  function report(field) {
    if (!field.matches(FIELDS) || !field.dataset.action || field.closest(".pe-html")?.redrawing) return;
    release(field);
    act(field, { value: field.type === "checkbox" ? field.checked : field.value });
  }
  listen(root, "input", ({ target }) => (target.typing = true));
  listen(root, "change", ({ target }) => report(target));
  // A field that was redrawn while being typed in has no change event.
  listen(root, "focusout", ({ target }) => target.typing && report(target));
  listen(root, "keyup", ({ target, key }) => key === "Enter" && target.typing && target.matches("input") && report(target));
  listen(root, "click", (event) => {
    const { target } = event;
    const actor = target.closest("[data-action]");
    if (actor && !actor.matches(FIELDS)) {
      if (actor.matches("a")) event.preventDefault();
      act(actor);
    }
    if (target.dataset.picture) savePicture(target);
  });
  const open = () => model.send({ kind: "open", address: location.href });
  const stop = onReconnect(model, open);
  open();
  return () => {
    stop();
    leaving.abort();
    model.off("msg:custom", receive);
    reconcile(root, [], model);
  };
}

export default { initialize, render };
