// Gives ipywidgets' controls what they lack: names for screen readers, and clicks that wait for typed values.

const UNNAMED = ":is([role=slider], .widget-radio-box, select, input[type=text], .progress):not([aria-label])";

function name(page) {
  for (const control of page.querySelectorAll(UNNAMED)) {
    const widget = control.closest(".jupyter-widgets, .widget-radio, .widget-slider");
    const label = widget?.querySelector(".widget-label")?.textContent.trim();
    if (!label || control.closest(".pe-panel")) continue;
    control.setAttribute("aria-label", label);
    if (control.matches(".widget-radio-box")) control.setAttribute("role", "radiogroup");
    if (control.matches(".progress")) control.setAttribute("role", "progressbar");
  }
  // Arrow keys move within a group of radio buttons only if they share a name.
  for (const radio of page.querySelectorAll(".widget-radio-box input:not([name])")) {
    radio.name = radio.closest(".widget-radio-box").dataset.name ??= `group-${Math.random()}`;
  }
  for (const label of page.querySelectorAll("[title=null]")) label.removeAttribute("title");
}

function keepNaming() {
  let waiting;
  const nameAll = () => ((waiting = null), document.querySelectorAll(".pe-page").forEach(name));
  const later = () => (waiting ??= setTimeout(nameAll, 50));
  const ours = ({ target }) => !target.closest?.(".pe-panel, .widget-readout");
  const watcher = new MutationObserver((changes) => changes.some(ours) && later());
  watcher.observe(document.body, { childList: true, subtree: true });
  later();
  return () => watcher.disconnect();
}

// A control holds back a change until its last one is answered, so a click could overtake what was typed.
// Once the kernel has echoed a message sent after the change, nothing is held back: window.explorerSettled.
function keepOrder(model, el) {
  let latest = 0;
  let settle;
  const ask = () => settle && model.send({ kind: "echo", number: latest });
  function changed({ target }) {
    // A frame may stand within another, or within a page. The nearest one looks after a control.
    if (target.closest?.(".pe-page") !== el.closest(".pe-page")) return;
    if (!target.closest(".widget-inline-hbox, .widget-radio")) return;
    if (!settle) window.explorerSettled = new Promise((resolve) => (settle = resolve));
    latest += 1;
    setTimeout(ask);
  }
  function echoed({ number }) {
    if (number !== latest) return;
    settle?.();
    settle = null;
  }
  function clicked(event) {
    const button = event.target.closest?.(".widget-button");
    if (!button || !settle) return;
    event.stopPropagation();
    window.explorerSettled.then(() => button.click());
  }
  const leaving = new AbortController();
  const options = { signal: leaving.signal, capture: true };
  for (const type of ["input", "change"]) addEventListener(type, changed, options);
  for (const type of ["keyup", "pointerup"]) {
    addEventListener(type, (event) => event.target.closest?.(".widget-slider") && changed(event), options);
  }
  addEventListener("click", clicked, options);
  model.on("msg:custom", echoed);
  const connection = model.widget_manager?.kernel?.connectionStatusChanged;
  const reconnected = (_, status) => status === "connected" && ask();
  connection?.connect(reconnected);
  return () => {
    leaving.abort();
    settle?.();
    model.off("msg:custom", echoed);
    connection?.disconnect(reconnected);
  };
}

export default {
  render({ model, el }) {
    const stops = [keepNaming(), keepOrder(model, el)];
    return () => stops.forEach((stop) => stop());
  },
};
