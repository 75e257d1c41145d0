// What the tab was showing, kept across a reload.

const VIEW_KEY = `docgraph.view.${location.pathname}`;

addEventListener("pagehide", () => {
  const [search, filter, chosen] = ["search", "filter", "rows"].map((id) => byId(id).value);
  const view = { search, filter, chosen, cell: matrixFilter, zoom, graph: byId("graph").checked };
  try {
    sessionStorage.setItem(VIEW_KEY, JSON.stringify({ ...view, file: session.current.record.file }));
  } catch {
    // The page has said that it cannot store.
  }
});

function lastView() {
  try {
    return JSON.parse(sessionStorage.getItem(VIEW_KEY));
  } catch {
    return null;
  }
}

function restoreView() {
  const view = lastView();
  openDocument(ranked.find((doc) => doc.record.file === view?.file) ?? ranked.find(FILTERS["Not checked"]) ?? ranked[0]);
  if (!view) return;
  if (view.filter === "cell" && sorting) showMatrixCell(view.cell);
  else if (view.filter in FILTERS) byId("filter").value = view.filter;
  [byId("search").value, byId("rows").value, byId("graph").checked] = [view.search, view.chosen, view.graph];
  zoomBy(view.zoom);
  applyFilter();
}
