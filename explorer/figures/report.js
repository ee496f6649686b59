// Draws the charts of a written report. The page is as wide on screen as on paper, so printing needs no redraw.

for (const node of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(node.dataset.figure);
  const font = { ...layout.font, size: 11 };
  Plotly.newPlot(node, data, { ...layout, font, width: node.clientWidth }, { staticPlot: true });
}
