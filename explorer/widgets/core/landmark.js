// Brings the enclosing box into sight, once the messages that show and fill it have been handled.

export default {
  render({ model, el }) {
    el.style.display = "none";
    const reveal = () =>
      setTimeout(() => {
        const box = el.closest(".pe-stack");
        box.tabIndex = -1;
        box.focus({ preventScroll: true });
        box.scrollIntoView({ block: "nearest" });
      }, 50);
    model.on("msg:custom", reveal);
    return () => model.off("msg:custom", reveal);
  },
};
