// Opening a document, and the buttons. A report's own part is in standalone.js, and that of
// `docgraph label` in label/start.js.

function openDocument(doc) {
  const inList = byId("list").contains(document.activeElement);
  // Left on Accept, the focus would let a second Enter check this document unseen.
  if (document.activeElement.closest("aside, #grids, #picked")) viewer.focus();
  session.current?.row.removeAttribute("aria-current");
  session.current?.row.setAttribute("tabindex", -1);
  Object.assign(session, { current: doc, target: null });
  fill(doc.row, { "aria-current": "true", tabindex: 0 }, []).scrollIntoView({ block: "nearest" });
  if (inList) doc.row.focus();
  byId("name").textContent = doc.record.file;
  bringUp(doc);
}

function showDocument(doc) {
  Object.assign(byId("checked"), { checked: doc.checked, disabled: Boolean(doc.record.error || doc.waiting) });
  showPages(doc);
  dropPicked();
  showPanel(doc);
  showGrids(doc);
  const [first] = [...inputsIn(panel), ...inputsIn(grids)];
  if (first) reveal(first.spot);
}

function changed(doc, ...edited) {
  doc.corrected = isCorrected(doc);
  session.unsaved = true;
  byId("checked").checked = doc.checked;
  store(doc, edited);
  showRow(doc);
  showStatus();
  redrawMarks();
}

// Documents that changed under the user's hands: by another tab, a table or forgetting.
function showAgain(docs) {
  if (!docs.length) return;
  docs.forEach(showRow);
  showStatus();
  if (!docs.includes(session.current)) return;
  byId("checked").checked = session.current.checked;
  session.target = null;
  showPanel(session.current);
  showGrids(session.current);
  dropPicked();
}

function showGraph() {
  byId("legend").hidden = !byId("graph").checked;
  redrawMarks();
}

// In a report too: a private window drops its storage when it closes, and a page cannot tell.
addEventListener("beforeunload", (event) => {
  if (session.unsaved) event.preventDefault();
});

for (const [id, kind, action] of [
  // The second half of a double click would accept a document that nobody has seen.
  ["accept", "click", ({ detail }) => detail < 2 && accept()],
  ["checked", "change", () => setChecked(byId("checked").checked)],
  ["filter", "change", applyFilter],
  ["graph", "change", showGraph],
  ["search", "input", applyFilter],
  ["show-help", "click", KEYS["?"]],
  ["zoom-in", "click", KEYS["+"]],
  ["zoom-out", "click", KEYS["-"]],
  ...OWN_BUTTONS,
]) {
  byId(id)?.addEventListener(kind, action);
}
for (const button of document.querySelectorAll("dialog .close")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}

byId("legend").textContent = !columns.length
  ? "Each region is a node. A node in the corner stands for the whole page."
  : "Each run of text is a node, which hears its own line and the line before." +
    (about.global_node ? " The global node, joined to all, is not drawn." : "");
start();
showStatus();
showGraph();
viewer.focus();
