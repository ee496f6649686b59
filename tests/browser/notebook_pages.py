"""Running a notebook in JupyterLab, and waiting for all of it to show there or under Voilà."""

import ast

_IS_IDLE = """() => {
  const notebook = window.jupyterapp?.shell.currentWidget;
  return notebook?.context?.isReady && notebook.sessionContext.kernelDisplayStatus == "idle";
}"""
_OUTPUTS_SHOW = """(count) => {
  const kinds = ".jp-OutputArea-output, .explorer-figure, pre.explorer-prose";
  const outputs = [...document.querySelectorAll(kinds)];
  const blank = (each) => !each.innerText.trim() || /^Loading widget|Error displaying/.test(each.innerText);
  return outputs.length >= count && !outputs.some(blank);
}"""
# A chart is drawn only once it is in sight.
_CHARTS_ARE_DRAWN = """() => {
  const charts = [...document.querySelectorAll(".pe-plot, .explorer-figure")];
  const waiting = charts.find((each) => each.checkVisibility() && !each.querySelector(".main-svg"));
  waiting?.scrollIntoView({ block: "center" });
  return !waiting;
}"""


def run_in_lab(page, site, name):
    page.goto(f"{site.base}lab/workspaces/{name}/tree/{name}.ipynb?token={site.token}")
    page.wait_for_function(_IS_IDLE)
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


def wait_for_outputs(page, cells):
    """Each cell that ends in an expression shows something."""
    count = sum(isinstance(ast.parse(cell).body[-1], ast.Expr) for cell in cells)
    page.wait_for_function(_OUTPUTS_SHOW, arg=count, polling=100)


def wait_for_charts(page):
    page.wait_for_function(_CHARTS_ARE_DRAWN, polling=100)
