// Loads plotly.js, and makes sure that numbers which no longer follow the controls never look as if they did.
(() => {
  const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const SILENCE_MS = 3000;
  // Worst first. A frozen page takes no input.
  const TROUBLES = {
    incomplete: { text: "A part of this page did not arrive, so it cannot work.", buttons: ["reload"], frozen: true },
    lost: {
      text: "This page has lost its connection to the calculations, so its numbers may be out of date.",
      buttons: ["reload"],
      frozen: true,
    },
    reconnecting: {
      text: "The connection was interrupted, so the numbers may be out of date. Trying to reconnect…",
      buttons: ["reload"],
      frozen: true,
    },
    failed: {
      text: "Something went wrong with the last change, so the numbers may not match the controls.",
      buttons: ["reload", "dismiss"],
    },
    waiting: { text: "Waiting for the server. The numbers have not caught up yet.", buttons: [] },
    missed: {
      text: "The connection is back, and the page is up to date. Your last change may not have arrived: please check it.",
      buttons: ["dismiss"],
    },
  };
  const current = new Set();

  function report(name, present) {
    if (current.has(name) === present) return;
    current[present ? "add" : "delete"](name);
    const worst = Object.keys(TROUBLES).find((trouble) => current.has(trouble));
    const { text = "", buttons = [], frozen = false } = TROUBLES[worst] ?? {};
    const banner = document.getElementById("explorer-status");
    banner.hidden = !worst;
    banner.firstElementChild.textContent = text;
    for (const button of banner.querySelectorAll("button")) button.hidden = !buttons.includes(button.name);
    banner.onclick = ({ target }) => {
      if (target.name === "reload") location.reload();
      if (target.name === "dismiss") report(worst, false);
    };
    document.getElementById("rendered_cells").inert = frozen;
    if (worst) document.body.dataset.trouble = worst;
    else delete document.body.dataset.trouble;
  }

  // Messages may have been lost in either direction, so every widget is given the kernel's state again.
  async function catchUp(manager) {
    // The manager fetches the widgets that it has missed, unless the line dropped while it was doing so.
    await new Promise((resolve) => {
      const retry = setTimeout(() => manager.restoreWidgets(), 3 * SILENCE_MS);
      const restored = () => (clearTimeout(retry), manager.restored.disconnect(restored), resolve());
      manager.restored.connect(restored);
    });
    await manager.kernel.requestKernelInfo();
    for (const model of await explorerInternals.models(manager)) {
      explorerInternals.forgetUnanswered(model);
      model.comm.send({ method: "request_state" }, {});
    }
    await manager.kernel.requestKernelInfo();
  }

  function watch(manager) {
    const { kernel } = manager;
    const unanswered = new Set();
    let silence;
    let outages = 0;
    let connected = kernel.connectionStatus === "connected";
    kernel.anyMessage.connect((_, { msg, direction }) => {
      const type = msg.header.msg_type;
      if (direction === "send" && type === "comm_msg" && !current.has("reconnecting")) unanswered.add(msg.header.msg_id);
      if (direction === "recv") {
        if (type === "status" && msg.content.execution_state === "idle") unanswered.delete(msg.parent_header.msg_id);
        if (type === "error") {
          console.error(msg.content.traceback.join("\n"));
          report("failed", true);
        }
        silence = clearTimeout(silence);
        report("waiting", false);
      }
      if (unanswered.size) silence ??= setTimeout(report, SILENCE_MS, "waiting", true);
    });
    kernel.statusChanged.connect((_, status) => {
      if (["dead", "restarting", "autorestarting"].includes(status)) report("lost", true);
    });
    kernel.connectionStatusChanged.connect(async (_, status) => {
      if (status === "disconnected") report("lost", true);
      if (status === "connecting" && connected) {
        outages += 1;
        report("reconnecting", true);
      }
      if (status !== "connected") return;
      connected = true;
      if (!current.has("reconnecting")) return;
      const outage = outages;
      await catchUp(manager);
      if (outage !== outages) return;
      report("missed", unanswered.size > 0);
      unanswered.clear();
      silence = clearTimeout(silence);
      report("waiting", false);
      report("reconnecting", false);
    });
  }

  // Voilà would wait for ever for a script that failed to load. A notebook's own scripts are not our concern.
  function noteMissingScript({ target }) {
    if (!(target instanceof HTMLScriptElement && target.src.includes(config.assetsUrl))) return;
    if (document.getElementById("rendered_cells")) report("incomplete", true);
    else addEventListener("DOMContentLoaded", () => report("incomplete", true));
  }
  addEventListener("error", noteMissingScript, true);

  async function drawFigure(node, figure) {
    const config = { responsive: true, displaylogo: false, showSendToCloud: false, ...figure.config };
    await (await window.explorerPlotly).newPlot(node, { ...figure, config });
  }

  // For an Output widget. plotly's own renderer would bring every page a second copy of plotly.js.
  function drawFiguresInWidgets(rendermime) {
    class FigureRenderer extends explorerInternals.rendererClass(rendermime) {
      plot = Object.assign(document.createElement("div"), { className: "explorer-figure" });
      // A figure needs a width, which it lacks until it is on the page and its tab is open.
      watcher = new ResizeObserver(() => this.draw());

      async render(model) {
        this.figure = model.data[this.mimeType];
        this.plot.style.height = `${this.figure.layout?.height ?? 450}px`;
        this.node.append(this.plot);
        this.watcher.disconnect();
        this.watcher.observe(this.plot);
      }

      async draw() {
        await window.explorerPlotly;
        if (this.plot.clientWidth) await drawFigure(this.plot, structuredClone(this.figure));
      }

      dispose() {
        this.watcher.disconnect();
        window.Plotly?.purge(this.plot);
        super.dispose();
      }
    }
    const createRenderer = (options) => new FigureRenderer(options);
    rendermime.addFactory({ safe: false, mimeTypes: ["application/vnd.plotly.v1+json"], createRenderer }, 0);
  }

  // Voilà would end the kernel here, though the visitor may yet choose to stay.
  addEventListener("beforeunload", (event) => {
    event.stopImmediatePropagation();
    if (!dispatchEvent(new Event("explorer-leaving", { cancelable: true }))) event.preventDefault();
  });
  addEventListener("pagehide", () => {
    const _xsrf = document.cookie.match(/\b_xsrf=([^;]*)/)?.[1];
    navigator.sendBeacon(`${config.baseUrl}voila/api/shutdown/${config.kernelId}`, new URLSearchParams({ _xsrf }));
  });
  addEventListener("pageshow", (event) => event.persisted && location.reload());

  explorerInternals.onStart((manager) => {
    if (manager) {
      watch(manager);
      drawFiguresInWidgets(manager.rendermime);
    } else report("lost", true);
    const cells = document.getElementById("rendered_cells");
    const views = () => [...cells.querySelectorAll(".jp-OutputArea-output.lm-Panel")];
    const reveal = () => {
      if (!views().every((view) => view.matches(".jupyter-widgets, :has(.lm-Widget)"))) return;
      observer.disconnect();
      document.body.dataset.ready = "";
    };
    const observer = new MutationObserver(reveal);
    observer.observe(cells, { childList: true, subtree: true });
    reveal();
  });

  // The token has set its cookie, and should not stay on a projected screen or in a copied link.
  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }

  // Voilà calls this while a notebook runs, and would go on for ever if its kernel had died.
  window.voila_heartbeat = async () => {
    if ((await fetch(`${config.baseUrl}api/kernels/${config.kernelId}`)).ok) return;
    report("lost", true);
    window.stop();
  };

  window.explorerPlotly = new Promise((resolve) => {
    const script = Object.assign(document.createElement("script"), { src: config.plotlyUrl });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  });

  // As in Pandoc, the dollars of a formula touch it, and so "$1 or $2" is none.
  const LATEX = /\$[^\s$]([^$]*[^\s$])?\$(?!\d)|\$\$|\\begin\{/;
  addEventListener("DOMContentLoaded", () => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const content = (script) => JSON.parse(script.textContent);
    // MathJax is slow to load, so only a page with a formula gets it, or with a widget that may come to show one.
    const prose = all("div.explorer-prose").filter((each) => LATEX.test(each.textContent));
    const outputs = all(".explorer-output > script").map((script) => content(script).data);
    const hasLatex = (data) => data["text/latex"] || LATEX.test(data["text/markdown"] ?? "");
    const hasOutputWidget = document.getElementById("explorer-output-widgets")?.dataset.count > 0;
    explorerInternals.chooseMathJax(prose.length > 0 || outputs.some(hasLatex) || hasOutputWidget, prose);
    for (const script of all(".explorer-figure > script")) drawFigure(script.parentElement, content(script));
  });
})();
