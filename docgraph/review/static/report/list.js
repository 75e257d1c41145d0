// The list of documents, those to review first, and its filters.

const reasonCodes = (doc) => [...new Set(doc.record.reasons.map((reason) => reason.code))];

const FILTERS = {
  "All": () => true,
  ...(about.labelling
    ? { "Begun": (doc) => doc.begun && !doc.checked }
    : { "To review": (doc) => doc.record.review && !doc.checked }),
  ...Object.fromEntries([...new Set(readable.flatMap(reasonCodes))].sort().map((code) =>
    [`To review: ${code}`, (doc) => !doc.checked && reasonCodes(doc).includes(code)])),
  "Not checked": (doc) => !doc.checked && !doc.record.error,
  "Checked": (doc) => doc.checked,
  ...(!about.labelling && { "Corrected": (doc) => doc.corrected }),
  ...(sorting && !about.labelling && { "Predicted wrongly": (doc) => (trueLabel(doc) ?? doc.record.label) !== doc.record.label }),
  "Unreadable": (doc) => doc.record.error,
};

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
  const { notes, confidence } = listingOf(doc, folder);
  const kind = error ? "error" : doc.checked ? "done" : doc.record.review ? "doubt" : "";
  doc.row.replaceChildren(
    html("span", { class: "file" }, file.slice(cut).split(/(?<=_)/).map((piece) => [piece, html("wbr")])),
    html("span", { class: `verdict ${kind}` }, error ? "!" : doc.checked ? "✓" : confidence <= 1 && percent(confidence)),
    html("small", { class: "muted" }, notes.filter(Boolean).join(" · ")),
  );
}

// Rows come and go only when the user asks, never while a document is being corrected.
function applyFilter() {
  const wanted = byId("search").value.trim().toLowerCase();
  const passes = FILTERS[byId("filter").value] ?? inMatrixCell;
  const itemsOf = (doc) => [doc.values, [...doc.rows.values()].flat().filter(isKept).map((row) => row.items)].flat(2);
  const mentions = (doc) =>
    !wanted || [doc.record.file, doc.label, ...textsOf(itemsOf(doc))].join("\n").toLowerCase().includes(wanted);
  for (const doc of ranked) doc.row.hidden = !(passes(doc) && mentions(doc));
  const first = ranked.find((doc) => !doc.row.hidden);
  byId("no-match").hidden = Boolean(first);
  if (first && session.current?.row.hidden) openDocument(first);
}

function step(by) {
  const shown = ranked.filter((doc) => !doc.row.hidden || doc === session.current);
  const next = shown[shown.indexOf(session.current) + by];
  if (next) openDocument(next);
  return Boolean(next);
}

function showStatus(news, warning = false) {
  const count = (name) => (name in FILTERS ? documents.filter(FILTERS[name]).length : 0);
  for (const option of byId("filter").options) {
    if (option.value in FILTERS) option.textContent = `${option.value} (${count(option.value)})`;
  }
  Object.assign(byId("progress"), { max: readable.length || 1, value: count("Checked") });
  const counts = [
    `${count("Checked")} of ${readable.length} checked`,
    count("Corrected") && `${count("Corrected")} corrected`,
    count("Unreadable") && `${count("Unreadable")} unreadable`,
  ].filter(Boolean).join(" · ");
  const last = news ?? (session.unsaved && NOT_SAVED);
  byId("status").replaceChildren(counts, ...(last ? [" · ", html("span", { class: warning && "warning" }, last)] : []));
}
