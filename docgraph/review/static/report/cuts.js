// A pipeline's report: an entry is a file, and what the user settles is where it is cut.
//
// Its `pieces` are its documents, each { page_range, label }. Without a label, the model chooses.

const valuesIn = ({ fields: found = {}, rows = {} }) => [
  ...Object.entries(found).flatMap(([name, values], column) => values.map((value) => ({ name, column, value }))),
  ...Object.values(rows).flat().flatMap(({ cells }) =>
    Object.entries(cells).flatMap(([name, value], column) => (value ? [{ name, column, value, isCell: true }] : []))),
];

// What `documents` holds for a file, besides its record. The values are there to be searched.
function packetOf(record) {
  const texts = record.documents.flatMap((each) => [each.label, ...valuesIn(each).map(({ value }) => value.text)]);
  return { confidence: record.confidence, values: [texts.map((text) => ({ text }))] };
}

const cutsPart = () => ({
  name: "documents",
  slot: `cuts ${JSON.stringify(about.cuts.classes)}`,
  own: (doc) => doc.pieces,
  first: (doc) => doc.record.documents.map(({ page_range, label }) => ({ page_range, label })),
  same: (one, other) => JSON.stringify(one) === JSON.stringify(other),
  take: (doc, pieces) => { doc.pieces = pieces; },
});

// As `predict --cuts` reads them.
const cutLines = (chosen) => chosen.map(({ record, pieces }) =>
  `${JSON.stringify({ file: record.file, sha256: record.digest, documents: pieces })}\n`).join("");

const pieceAt = (doc, page) => doc.pieces.findLastIndex(({ page_range: [first] }) => first <= page);

// The model's record of a piece, unless the user has made it another.
function predictionOf(doc, { page_range: [first, last], label }) {
  doc.byFirstPage ??= new Map(doc.record.documents.map((record) => [record.page_range[0], record]));
  const record = doc.byFirstPage.get(first);
  return record?.page_range[1] === last && record.label === label ? record : null;
}

// `edit` changes the list of each document's { first, label }. The ranges follow from that.
function recut(edit) {
  const doc = session.current;
  const starts = doc.pieces.map(({ page_range: [first], label }) => ({ first, label }));
  edit(starts);
  doc.pieces = starts.map(({ first, label }, at) =>
    ({ page_range: [first, (starts[at + 1]?.first ?? doc.record.pages + 1) - 1], label }));
  const [focused, { scrollTop }] = [panel.contains(document.activeElement) && document.activeElement.id, panel];
  changed(doc, ...parts);
  showPanel(doc);
  panel.scrollTop = scrollTop;
  (byId(focused) ?? viewer).focus({ preventScroll: true });
}

const showPage = (page) => sheetAt(page - 1).scrollIntoView();

function moveCut(at, by) {
  recut((starts) => { starts[at].first += by; });
  showPage(session.current.pieces[at].page_range[0]);
}

// For the cut before a document. It stops short of leaving one with no page.
function cutButtons(doc, at, place) {
  const canGive = ({ page_range: [first, last] }) => first < last;
  const button = (kind, text, click) => linkButton(text, `${text}: before document ${at + 1}`, click, { id: `${place}-${kind}-${at}` });
  return at > 0 && [
    canGive(doc.pieces[at - 1]) && button("up", "Cut earlier", () => moveCut(at, -1)),
    canGive(doc.pieces[at]) && button("down", "Cut later", () => moveCut(at, 1)),
    button("remove", "Remove cut", () => recut((starts) => starts.splice(at, 1))),
  ];
}

function toggleCut(page) {
  const doc = session.current;
  if (doc.record.error || page < 2) return;
  const at = pieceAt(doc, page);
  const isCut = doc.pieces[at].page_range[0] === page;
  recut((starts) => (isCut ? starts.splice(at, 1) : starts.splice(at + 1, 0, { first: page, label: null })));
}

// What stands above a page, and the values on it.
function cutMarks(index) {
  const [doc, page] = [session.current, index + 1];
  const at = pieceAt(doc, page);
  const { page_range: [first], label } = doc.pieces[at];
  const record = predictionOf(doc, doc.pieces[at]);
  const doubted = record?.reasons.some((reason) => reason.code === "cut" && reason.page === page);
  const bar = html("div", { class: `gap${first === page ? " cut" : ""}${doubted ? " doubt" : ""}` },
    first === page
      ? [html("strong", {}, `Document ${at + 1}`, label && `: ${label}`), cutButtons(doc, at, "page")]
      : linkButton("Cut here", `Cut before page ${page}`, () => toggleCut(page)));
  const boxes = valuesIn(record ?? {}).flatMap(({ name, column, value, isCell }) =>
    boxesOn(index, { found: value }).map((box) =>
      boxAt(box, 1, { class: isCell ? "value cell" : "value", title: name, style: { "--colour": colourOf(column) } })));
  return [bar, ...boxes];
}

function cutSections(doc) {
  const undoCuts = () => recut((starts) =>
    starts.splice(0, Infinity, ...doc.record.documents.map(({ page_range: [first], label }) => ({ first, label }))));
  const count = doc.pieces.length;
  return [
    html("section", { id: "summary", class: `heading${doc.record.review ? " doubt" : ""}` },
      html("strong", { class: "space" }, `${count} document${count > 1 ? "s" : ""}; ${doc.record.review ? "to review" : "needs no review"}`),
      doc.corrected && linkButton("Undo", "Undo: cuts and classes", undoCuts)),
    ...doc.pieces.map((piece, at) => pieceSection(doc, piece, at)),
    html("p", { class: "advice muted" }, "Download the cuts, and give them to docgraph predict as --cuts."),
  ];
}

function pieceSection(doc, piece, at) {
  const record = predictionOf(doc, piece);
  const choice = html("select", {
    id: `class-${at}`,
    "aria-label": `Class of document ${at + 1}`,
    change: () => recut((starts) => { starts[at].label = choice.value || null; }),
    // A letter here picks a class, and must not accept the file.
    keydown: (event) => event.key.length === 1 && event.stopPropagation(),
  }, ["", ...about.cuts.classes].map((name) =>
    html("option", { value: name, selected: name === (piece.label ?? "") }, name || "(the model's choice)")));
  const reasons = record?.reasons.map((reason) => html("li", {}, reason.message, " ", wayTo({ page: reason.page })));
  return html("section", { class: "piece" },
    html("div", { class: "heading" },
      html("h3", {}, `Document ${at + 1}`),
      linkButton(pagesNamed(piece.page_range), null, () => showPage(piece.page_range[0])),
      html("span", { class: "space" }),
      cutButtons(doc, at, "panel")),
    html("div", { class: "heading" }, choice, record ? verdictOn(record) : html("span", { class: "verdict yours" }, "edited")),
    record && html("ul", {}, reasons),
    record?.fields && valueTables(record));
}

const verdictOn = ({ confidence = 0, review }) => html("span", { class: `verdict${review ? " doubt" : ""}` }, percent(confidence));

function valueTables({ fields: found, rows = {} }) {
  const shown = (value) => value && html("button", {
    class: "link", click: () => scrollToBox(value.page - 1, value.boxes[0]),
  }, value.value ?? value.text);
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  const none = () => html("span", { class: "muted" }, "none");
  const lines = Object.entries(found).flatMap(([name, values]) =>
    (values.length ? values.map((value) => [name, shown(value), verdictOn(value)]) : [[name, none(), ""]]));
  const groupOf = ([name, own]) => html("details", {},
    html("summary", {}, `${name} (${own.length})`),
    html("table", {},
      line("th", Object.keys(own[0]?.cells ?? {})),
      own.map((row) => line("td", [...Object.values(row.cells).map(shown), verdictOn(row)]))));
  return [html("table", {}, lines.map((cells) => line("td", cells))), ...Object.entries(rows).map(groupOf)];
}
