// Runs Python beside the page, so that the controls never wait for it. Nothing here comes from the network.

const files = {};
const file = (name) => (files[name] ??= Promise.withResolvers());
const TYPES = { loader: "text/javascript", module: "text/javascript", wasm: "application/wasm" };
const address = async (name) => URL.createObjectURL(new Blob([await file(name).promise], { type: TYPES[name] }));

const START = `
import gc, json, os, pathlib, site, io, zipfile

gc.disable()  # Starting makes many objects and little garbage.
zipfile.ZipFile(io.BytesIO(packages.to_bytes())).extractall(site.getsitepackages()[0])
for name, text in json.loads(catalog).items():
    path = pathlib.Path(os.environ["EXPLORER_CATALOG"], name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")

from explorer.publish.session import Session

session = Session(content)
gc.freeze()
gc.enable()
session.receive
`;

async function start({ content, catalog }) {
  const { loadPyodide } = await import(await address("loader"));
  const python = await loadPyodide({
    createPyodideModule: (await import(await address("module"))).default,
    // Pyodide adds its file's name to this. After a "#", that leaves the address as it was.
    indexURL: `${await address("wasm")}#`,
    stdLibURL: await address("standard_library"),
    lockFileContents: await (await file("lock").promise).text(),
    env: { EXPLORER_CATALOG: "/catalog", PYDANTIC_DISABLE_PLUGINS: "1" },
  });
  const packages = new Uint8Array(await file("packages").promise.then((blob) => blob.arrayBuffer()));
  const globals = python.toPy({ content, catalog: JSON.stringify(catalog) });
  globals.set("packages", packages);
  return python.runPython(START, { globals });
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
