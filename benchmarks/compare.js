// Milliseconds from an action until the reclassification table has been painted with these counts.
window.timed = async (act, counts) => {
  const shown = () => [...document.querySelectorAll(".pe-count")].map((cell) => cell.textContent).join();
  const start = performance.now();
  await new Promise((resolve) => {
    const watcher = new MutationObserver(() => shown() === counts && (watcher.disconnect(), resolve()));
    watcher.observe(document.body, { subtree: true, childList: true });
    act();
  });
  return (await probe.shown(".pe-count")) - start;
};

window.step = (key) =>
  document.querySelector("[role=slider]").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

window.horizon = (label) => {
  const option = [...document.querySelectorAll("option")].find((one) => one.textContent.replace(/\s/g, " ") === label);
  option.selected = true;
  option.parentElement.dispatchEvent(new Event("change", { bubbles: true }));
};

window.swap = () => [...document.querySelectorAll("button")].find((one) => one.textContent === "Swap").click();
