// Opening a document, the buttons, and the start.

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
  Object.assign(byId("checked"), { checked: doc.checked, disabled: Boolean(doc.record.error) });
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

async function offerToForget() {
  const question = "This browser keeps your corrections and the values that you checked, where " +
    "other local pages may be able to read them. Download the labels first: forgetting cannot be undone.";
  const answer = await ask(question, ["Forget these documents", "Forget every report"]).catch(() => null);
  if (answer !== null) forget(answer === 1);
}

function loadChosen({ target }) {
  const files = [...target.files];
  target.value = ""; // so that the same file can be chosen again
  if (files.length) loadTables(files);
}

function setChecked(checked) {
  if (session.current.record.error) return;
  session.current.checked = checked;
  changed(session.current);
}

function accept() {
  setChecked(true);
  if (!step(1)) showStatus("that was the last in the list");
}

function showGraph() {
  byId("legend").hidden = !byId("graph").checked;
  redrawMarks();
}

// A private window drops its storage when it closes, and a page cannot tell that it is in one.
addEventListener("beforeunload", (event) => {
  if (session.unsaved) event.preventDefault();
});

for (const [id, kind, action] of [
  // The second half of a double click would accept a document that nobody has seen.
  ["accept", "click", ({ detail }) => detail < 2 && accept()],
  ["checked", "change", () => setChecked(byId("checked").checked)],
  ["download", "click", download],
  ["filter", "change", applyFilter],
  ["forget", "click", offerToForget],
  ["graph", "change", showGraph],
  ["load", "click", () => byId("table").click()],
  ["search", "input", applyFilter],
  ["show-help", "click", KEYS["?"]],
  ["show-matrix", "click", showMatrix],
  ["table", "change", loadChosen],
  ["zoom-in", "click", KEYS["+"]],
  ["zoom-out", "click", KEYS["-"]],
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
readable.forEach(restore);
watchStorage();
buildList();
restoreView();
showStatus();
showGraph();
viewer.focus();
