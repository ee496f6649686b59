// Saves an inline SVG picture, as it is or as a PNG. One listener serves every panel of the page.

async function savePicture({ target }) {
  const download = target.dataset?.picture;
  if (!download) return;
  const svg = target.closest(".pe-picture").querySelector("svg");
  let href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  if (download.endsWith(".png")) {
    const image = Object.assign(new Image(), { src: href });
    await image.decode();
    const { width, height } = svg.viewBox.baseVal;
    const canvas = Object.assign(document.createElement("canvas"), { width: 4 * width, height: 4 * height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { download, href }).click();
}

document.addEventListener("click", (window.explorerSavePicture ??= savePicture));
