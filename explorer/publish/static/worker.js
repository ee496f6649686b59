// Runs Python beside the page, so that the controls never wait for it. Nothing here comes from the network.

const files = {};
const file = (name) => (files[name] ??= Promise.withResolvers());
const TYPES = { loader: "text/javascript", module: "text/javascript", wasm: "application/wasm" };
const address = async (name) => URL.createObjectURL(new Blob([await file(name).promise], { type: TYPES[name] }));

// The other end is _packed in bundle.py.
function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

const START = `
import gc

gc.disable()  # Starting makes many objects and little garbage.
from explorer.publish.session import Session

session = Session(content)
gc.freeze()
gc.enable()
session.receive
`;

function write(FS, path, content) {
  FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
  FS.writeFile(path, content, { canOwn: true });
}

// The other end is _archive in bundle.py.
async function extract(FS, name, folder) {
  const bytes = new Uint8Array(await file(name).promise);
  let at = bytes.indexOf(10) + 1;
  for (const [path, size] of JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)))) {
    write(FS, `${folder}/${path}`, bytes.subarray(at, (at += size)));
  }
}

async function start({ content, catalog }) {
  const { loadPyodide } = await import(await address("loader"));
  const python = await loadPyodide({
    createPyodideModule: (await import(await address("module"))).default,
    // Pyodide adds its file's name to this. After a "#", that leaves the address as it was.
    indexURL: `${await address("wasm")}#`,
    lockFileContents: new TextDecoder().decode(await file("lock").promise),
    stdLibURL: "data:,",
    fsInit: (FS) => extract(FS, "standard_library", "/python"),
    env: { PYTHONPATH: "/python", EXPLORER_CATALOG: "/catalog", PYDANTIC_DISABLE_PLUGINS: "1" },
  });
  await extract(python.FS, "packages", "/python");
  for (const [path, text] of Object.entries(catalog)) write(python.FS, `/catalog/${path}`, text);
  return python.runPython(START, { globals: python.toPy({ content }) });
}

const fail = (error) => postMessage({ failure: String(error?.message ?? error) });
let started;
onmessage = async ({ data }) => {
  try {
    if (data.file) file(data.file).resolve(await unpack(data.text));
    if (data.start) await (started = start(data.start));
    if (data.messages) postMessage({ answer: (await started)(data.messages) });
  } catch (error) {
    fail(error);
  }
};
onunhandledrejection = ({ reason }) => fail(reason);
// Where the browser refuses its WebAssembly, Pyodide only warns, and then waits for ever.
console.warn = (warning) => (warning instanceof Error ? fail(warning) : console.info(warning));
