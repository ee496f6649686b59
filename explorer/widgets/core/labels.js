// Gives ipywidgets' controls what keyboards and screen readers need, which they lack.

const UNNAMED = ":is([role=slider], .widget-radio-box, select, input[type=text], .progress):not([aria-label])";

function name(page) {
  for (const control of page.querySelectorAll(UNNAMED)) {
    const widget = control.closest(".jupyter-widgets, .widget-radio");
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

export default {
  render() {
    let waiting;
    const nameAll = () => ((waiting = null), document.querySelectorAll(".pe-page").forEach(name));
    const later = () => (waiting ??= setTimeout(nameAll, 50));
    const ours = ({ target }) => !target.closest?.(".pe-panel, .widget-readout");
    const watcher = new MutationObserver((changes) => changes.some(ours) && later());
    watcher.observe(document.body, { childList: true, subtree: true });
    later();
    return () => watcher.disconnect();
  },
};
