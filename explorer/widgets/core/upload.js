// Sends a file to the kernel piece by piece. It is chosen with the button, or dropped on the enclosing box.

const PIECE = 2 ** 21;

function render({ model, el }) {
  el.innerHTML = `<div class="pe-upload"><button class="pe-button"></button>
    <input type="file"><span role="status"></span>
    <p class="pe-notice pe-error" role="alert" hidden></p></div>`;
  const [button, input, status, refusal] = el.firstChild.children;
  button.textContent = model.get("label");
  button.classList.toggle("pe-primary", model.get("primary"));
  input.ariaLabel = model.get("kind");
  const rest = () => (status.textContent = model.get("hint"));
  const refuse = (text) => Object.assign(refusal, { textContent: text, hidden: !text });
  let file, id;

  function start(chosen) {
    if (!chosen) return;
    if (chosen.size > model.get("limit")) return refuse(model.get("too_large"));
    refuse("");
    [file, id] = [chosen, Math.random().toString(36)];
    send(0);
  }

  async function send(at) {
    const [sending, { name, size }] = [id, file];
    const last = at + PIECE >= size;
    status.textContent = last ? "Reading the file…" : `Sending the file: ${Math.round((100 * at) / size)}%`;
    try {
      const piece = await file.slice(at, at + PIECE).arrayBuffer();
      if (sending === id) model.send({ kind: "piece", id, name, at, last }, undefined, [piece]);
    } catch {
      refuse("The browser cannot read the file. Close it in other programs, and try again.");
      id = null;
      rest();
    }
  }

  function receive(message) {
    if (message.id !== id) return;
    if (message.kind === "next") return send(message.at);
    if (message.kind === "refused") refuse(message.text);
    id = null;
    rest();
  }
  model.on("msg:custom", receive);
  const connection = model.widget_manager?.kernel?.connectionStatusChanged;
  const resume = (_, status) => status === "connected" && id && model.send({ kind: "resume", id });
  connection?.connect(resume);
  button.onclick = () => input.click();
  input.onchange = () => (start(input.files[0]), (input.value = ""));
  rest();

  const leaving = new AbortController();
  const inBox = (type, handle) =>
    document.addEventListener(
      type,
      (event) => {
        const box = el.closest(".pe-cohort");
        if (box?.contains(event.target)) handle(event, box);
      },
      { signal: leaving.signal, capture: true },
    );
  inBox("dragover", (event, box) => (event.preventDefault(), box.classList.add("pe-dropping")));
  inBox("dragleave", (_, box) => box.classList.remove("pe-dropping"));
  inBox("drop", (event, box) => {
    event.preventDefault();
    box.classList.remove("pe-dropping");
    start(event.dataTransfer.files[0]);
  });
  return () => {
    leaving.abort();
    connection?.disconnect(resume);
    model.off("msg:custom", receive);
  };
}

export default { render };
