// Gives ipywidgets' controls the names that a screen reader needs, which they lack.

const UNNAMED = ":is([role=slider], .widget-radio-box, select, input[type=text], .progress):not([aria-label])";

function name(page) {
  for (const control of page.querySelectorAll(UNNAMED)) {
    const own = control.closest(".jupyter-widgets")?.querySelector(".widget-label")?.textContent.trim();
    if (!own || control.closest(".pe-panel")) continue;
    control.setAttribute("aria-label", own);
    if (control.matches(".widget-radio-box")) control.setAttribute("role", "radiogroup");
    if (control.matches(".progress")) control.setAttribute("role", "progressbar");
  }
}

export default {
  render() {
    let waiting;
    const later = () => (waiting ??= setTimeout(() => ((waiting = null), name(document)), 50));
    const watcher = new MutationObserver((changes) => {
      if (changes.some(({ target }) => target.closest?.(".pe-page") && !target.closest(".pe-panel"))) later();
    });
    watcher.observe(document.body, { childList: true, subtree: true });
    later();
    return () => watcher.disconnect();
  },
};
