// The list of documents, those to review first, and its filters.

const reasonCodes = (doc) => [...new Set(doc.record.reasons.map((reason) => reason.code))];

const FILTERS = {
  "All": () => true,
  "To review": (doc) => doc.record.review && !doc.checked,
  ...Object.fromEntries([...new Set(readable.flatMap(reasonCodes))].sort().map((code) =>
    [`To review: ${code}`, (doc) => !doc.checked && reasonCodes(doc).includes(code)])),
  "Not checked": (doc) => !doc.checked && !doc.record.error,
  "Checked": (doc) => doc.checked,
  "Corrected": (doc) => doc.corrected,
  ...(sorting && { "Predicted wrongly": (doc) => (trueLabel(doc) ?? doc.record.label) !== doc.record.label }),
  "Unreadable": (doc) => doc.record.error,
};
let cellFilter = null; // set by a cell of the confusion matrix

function buildList() {
  byId("filter").append(...Object.keys(FILTERS).map((name) => html("option", { value: name })));
  for (const doc of ranked) {
    doc.row = html("button", { tabindex: -1, title: doc.record.file, click: () => openDocument(doc) });
    showRow(doc);
    byId("list").append(doc.row);
  }
}

function showRow(doc) {
  const { file, error } = doc.record;
  const cut = file.lastIndexOf("/") + 1;
  const folder = file.slice(0, cut).split("/").at(-2);
  const detail = error ? "unreadable" : sorting ? doc.label : folder;
  const doubts = error || doc.checked ? "" : reasonCodes(doc).join(", ");
  const notes = [doubts, detail, doc.corrected && "corrected", doc.checked && "checked"].filter(Boolean);
  const kind = error ? "error" : doc.checked ? "done" : doc.record.review ? "doubt" : "";
  doc.row.replaceChildren(
    html("span", { class: "file" }, file.slice(cut)),
    html("span", { class: `verdict ${kind}` }, error ? "!" : doc.checked ? "✓" : percent(doc.confidence)),
    html("small", { class: "muted" }, notes.join(" · ")),
  );
}

// Rows come and go only when the user asks, never while a document is being corrected.
function applyFilter() {
  const wanted = byId("search").value.trim().toLowerCase();
  const passes = FILTERS[byId("filter").value] ?? cellFilter;
  const mentions = (doc) =>
    [doc.record.file, doc.label, ...textsOf(doc.values.flat())].join("\n").toLowerCase().includes(wanted);
  for (const doc of ranked) doc.row.hidden = !(passes(doc) && mentions(doc));
  const first = ranked.find((doc) => !doc.row.hidden);
  byId("no-match").hidden = Boolean(first);
  if (first && session.current.row.hidden) openDocument(first);
}

function showOnly(name, passes) {
  byId("cell-filter")?.remove();
  byId("filter").append(html("option", { id: "cell-filter", value: "cell" }, name));
  [cellFilter, byId("filter").value, byId("search").value] = [passes, "cell", ""];
  applyFilter();
}

function step(by) {
  const shown = ranked.filter((doc) => !doc.row.hidden || doc === session.current);
  const next = shown[shown.indexOf(session.current) + by];
  if (next) openDocument(next);
  return Boolean(next);
}

function showStatus(news) {
  const count = (name) => documents.filter(FILTERS[name]).length;
  for (const option of byId("filter").options) {
    if (option.value in FILTERS) option.textContent = `${option.value} (${count(option.value)})`;
  }
  Object.assign(byId("progress"), { max: readable.length || 1, value: count("Checked") });
  byId("status").textContent = [
    `${count("Checked")} of ${readable.length} checked`,
    count("Corrected") && `${count("Corrected")} corrected`,
    count("Unreadable") && `${count("Unreadable")} unreadable`,
    news ?? (session.unsaved && "not downloaded yet"),
  ].filter(Boolean).join(" · ");
}
