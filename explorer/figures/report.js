// Draws the charts of a written report. The page is as wide on screen as on paper, so printing needs no redraw.

for (const node of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(node.dataset.figure);
  const font = { ...layout.font, size: 11 };
  Plotly.newPlot(node, data, { ...layout, font, width: node.clientWidth }, { staticPlot: true });
}

// Paper cannot scroll, so a table that is too wide is made smaller. A phone can.
for (const node of innerWidth >= 700 ? document.querySelectorAll(".pe-scroll") : []) {
  if (node.scrollWidth > node.clientWidth) node.firstElementChild.style.zoom = (0.97 * node.clientWidth) / node.scrollWidth;
}
