// Runs first in every benchmarked page, ours and the stock one alike. Times are milliseconds since navigation.
window.probe = (() => {
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  // A message posted from an animation frame arrives once that frame has been painted.
  const painted = () =>
    new Promise((resolve) =>
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now());
        port2.postMessage(0);
      }),
    );

  let socketBytes = 0;
  let largeModules = 0;
  window.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", ({ data }) => (socketBytes += data.byteLength ?? data.length));
    }
  };
  // A FigureWidget's copy of plotly.js comes through the socket, and is run from a blob.
  const createObjectURL = URL.createObjectURL;
  URL.createObjectURL = (blob) => ((largeModules += blob.size > 3e6), createObjectURL(blob));

  let lastInput, lastPaint, lastChange;
  for (const type of ["keydown", "mousemove"]) addEventListener(type, (event) => (lastInput = event.timeStamp), true);

  const curve = () => document.querySelector(".js-plotly-plot").data.find((trace) => trace.hovertemplate);

  return {
    async shown(selector) {
      const visible = (found) => found.checkVisibility({ visibilityProperty: true });
      while (![...document.querySelectorAll(selector)].some(visible)) await pause(5);
      return painted();
    },
    loads() {
      const fetched = performance.getEntriesByType("resource").filter(({ name }) => name.endsWith("plotly.min.js"));
      return { plotly: fetched.length + largeModules, socketBytes };
    },
    // Starts to note when anything but the controls is redrawn, and gives the slider's handle the focus.
    watchHandle(selector) {
      new MutationObserver((changes) => {
        const within = ({ target }) => target.closest?.(".pe-form") ?? target.parentElement?.closest(".pe-form");
        if (changes.every(within)) return;
        lastChange = performance.now();
        lastPaint = painted();
      }).observe(document.querySelector("#rendered_cells, [data-published]"), {
        subtree: true,
        childList: true,
        attributes: true,
        characterData: true,
      });
      document.querySelector(selector).focus();
    },
    // The same for an ipywidgets slider, and says where it is.
    watch(slider) {
      this.watchHandle(`${slider} [role=slider]`);
      const handle = document.activeElement;
      return [handle, handle.closest(".noUi-base")].map((part) => part.getBoundingClientRect().toJSON());
    },
    // From the last input to the last paint, once the curve ends at `survival` and the page is still.
    async caughtUp(survival) {
      while (Math.abs(curve().y.at(-1) - survival) > 1e-4 || !(performance.now() - lastChange > 200)) await pause(25);
      return (await lastPaint) - lastInput;
    },
  };
})();
