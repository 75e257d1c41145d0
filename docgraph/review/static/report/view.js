// What the tab was showing, kept across a reload.

const VIEW_KEY = `docgraph.view.${location.pathname}`;

addEventListener("pagehide", () => {
  const [search, filter, chosen] = ["search", "filter", "rows"].map((id) => byId(id)?.value);
  const view = { search, filter, chosen, cell: session.matrixCell, zoom, graph: byId("graph").checked };
  try {
    sessionStorage.setItem(VIEW_KEY, JSON.stringify({ ...view, file: session.current?.record.file }));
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

function restoreView(openFirst) {
  const view = lastView();
  const last = ranked.find((doc) => doc.record.file === view?.file);
  if (last) openDocument(last);
  else openFirst();
  if (!view) return;
  if (view.filter === "cell" && sorting) showMatrixCell(view.cell);
  else if (view.filter in FILTERS) byId("filter").value = view.filter;
  [byId("search").value, byId("graph").checked] = [view.search, view.graph];
  if (view.chosen) byId("rows").value = view.chosen;
  zoomBy(view.zoom);
  applyFilter();
}
