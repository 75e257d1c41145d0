// Opening a document, the keys, and the start.

function openDocument(doc) {
  const inList = byId("list").contains(document.activeElement);
  if (panel.contains(document.activeElement)) viewer.focus();
  session.current?.row.removeAttribute("aria-current");
  session.current?.row.setAttribute("tabindex", -1);
  session.current = doc;
  fill(doc.row, { "aria-current": "true", tabindex: 0 }, []).scrollIntoView({ block: "nearest" });
  if (inList) doc.row.focus();
  byId("name").textContent = doc.record.file;
  Object.assign(byId("checked"), { checked: doc.checked, disabled: Boolean(doc.record.error) });
  showPages(doc);
  dropPicked();
  showPanel(doc);
  if (inputs().length) reveal(inputs()[0].item);
}

function changed(doc, ...columns) {
  doc.corrected = isCorrected(doc);
  session.unsaved = true;
  byId("checked").checked = doc.checked;
  store(doc, columns);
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
  showPanel(session.current);
  redrawMarks();
}

async function offerToForget() {
  const question = "This browser keeps your corrections and the values that you checked, where " +
    "other local pages may be able to read them. Download the labels first: forgetting cannot be undone.";
  const answer = await ask(question, ["Forget these documents", "Forget every report"]).catch(() => null);
  if (answer !== null) forget(answer === 1);
}

function loadChosen({ target }) {
  const [file] = target.files;
  target.value = ""; // so that the same file can be chosen again
  if (file) loadTable(file);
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

function chooseByNumber(index) {
  if (sorting) {
    [...panel.querySelectorAll("[type=radio]")].find((radio) => radio.value === classes[index])?.click();
  } else if (index < fields.length) {
    if (picked) usePicked(index);
    else focusField(index);
  }
}

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  a: accept,
  e: () => (panel.querySelector("textarea, :checked") ?? byId("other-class"))?.focus(),
  g: () => byId("graph").click(),
  d: download,
  "+": () => zoomBy(1.25),
  "=": () => zoomBy(1.25),
  "-": () => zoomBy(0.8),
  "/": () => byId("search").select(),
  "?": () => byId("help").showModal(),
};

function actionFor({ key, target, ctrlKey, metaKey, altKey, repeat }) {
  if (ctrlKey || metaKey) return key === "Enter" && !repeat && accept;
  if (key === "Escape") {
    return () => {
      dropPicked();
      viewer.focus();
    };
  }
  if (target.matches("textarea, [type=text], [type=search]")) {
    if (key !== "Enter") return null;
    if (target.id === "search") return () => viewer.focus();
    return () => (inputs()[inputs().indexOf(target) + 1] ?? byId("accept")).focus();
  }
  // A key that is held down must not accept documents that nobody has seen.
  if (altKey || (repeat && "ad".includes(key.toLowerCase()))) return null;
  if (byId("list").contains(target) && (key === "ArrowDown" || key === "ArrowUp")) {
    return () => step(key === "ArrowDown" ? 1 : -1);
  }
  return /^[1-9]$/.test(key) ? () => chooseByNumber(key - 1) : KEYS[key.toLowerCase()];
}

addEventListener("keydown", (event) => {
  const action = !event.isComposing && !document.querySelector("dialog[open]") && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
// A private window drops its storage when it closes, and a page cannot tell that it is in one.
addEventListener("beforeunload", (event) => {
  if (session.unsaved) event.preventDefault();
});
addEventListener("resize", () => inputs().forEach(fitHeight));

for (const [id, kind, action] of [
  ["accept", "click", accept],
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

byId("legend").textContent = sorting
  ? "Each region is a node. A node in the corner stands for the whole page."
  : "Each run of text is a node, which hears its own line and the line before." +
    (about.global_node ? " The global node, joined to all, is not drawn." : "");
readable.forEach(restore);
watchStorage();
buildList();
openDocument(ranked.find(FILTERS["Not checked"]) ?? ranked[0]);
showStatus();
showGraph();
viewer.focus();
