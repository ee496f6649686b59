// Milliseconds from an action to the last paint, once the part of the page at `selector` has new content.
window.timed = async (act, selector) => {
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const content = () => visible(selector).map((one) => one.textContent).join("");
  const before = content();
  let lastChange, lastPaint;
  const watcher = new MutationObserver((changes) => {
    if (changes.every(({ target }) => target.closest?.(".pe-background"))) return;
    lastChange = performance.now();
    lastPaint = probe.shown("body");
  });
  watcher.observe(document.body, { subtree: true, childList: true, attributes: true });
  const start = performance.now();
  act();
  const isDone = () => ![before, ""].includes(content()) && !visible(".pe-outdated").length;
  while (!(performance.now() - lastChange > 200 && isDone())) await new Promise((resolve) => setTimeout(resolve, 50));
  watcher.disconnect();
  const [failure] = visible(".pe-error");
  if (failure) throw new Error(failure.textContent);
  return (await lastPaint) - start;
};

const words = (node) => node.textContent.replace(/\s+/g, " ").trim();
const labelled = (label) => document.querySelector(`[aria-label="${label}"]`);
const changed = (field) => field.dispatchEvent(new Event("change", { bubbles: true }));

window.press = (label) => labelled(label).click();
window.tab = (title) => [...document.querySelectorAll(".pe-tabs label")].find((one) => words(one) === title).click();
window.type = (label, value) => changed(Object.assign(labelled(label), { value }));
window.choose = (label, title) => {
  [...labelled(label).options].find((one) => words(one) === title).selected = true;
  changed(labelled(label));
};
