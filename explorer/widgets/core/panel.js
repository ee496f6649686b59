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
      (await plotly(model)).downloadImage(structuredClone(block.figure), { format, filename: block.name, ...size });
    };
  }
  const watchers = [
    new ResizeObserver(draw),
    new IntersectionObserver((seen) => ((near = seen.at(-1).isIntersecting), draw()), { rootMargin: "60px" }),
  ];
  watchers.forEach((watcher) => watcher.observe(plot));
  node.dispose = () => {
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

function html(node) {
  return (block) => {
    const open = [...node.querySelectorAll("details")].map((one) => one.open);
    const focused = node.contains(document.activeElement) && document.activeElement.dataset.pick;
    node.innerHTML = block.html;
    node.querySelectorAll("details").forEach((one, at) => (one.open = open[at] ?? one.open));
    if (focused) node.querySelector(`[data-pick="${CSS.escape(focused)}"]`)?.focus();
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

function initialize({ model }) {
  model.on("msg:custom", (message, buffers) => {
    if (message.kind !== "download") return;
    const link = Object.assign(element("a", ""), { download: message.name, href: address(buffers[0]) });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  });
}

function render({ model, el }) {
  const root = element("div", "pe-panel pe-stack", el);
  const receive = (message) => message.kind === "show" && reconcile(root, message.blocks, model);
  model.on("msg:custom", receive);
  root.addEventListener("click", ({ target }) => {
    const picked = target.closest("[data-pick]");
    if (picked) model.send({ kind: "pick", value: picked.dataset.pick });
    if (target.closest("[data-print]")) window.print();
    if (target.matches("[data-copy]")) {
      target.select();
      navigator.clipboard?.writeText(target.value).catch(() => {});
    }
  });
  model.send({ kind: "open", address: location.href });
  return () => {
    model.off("msg:custom", receive);
    reconcile(root, [], model);
  };
}

export default { initialize, render };
