// The confusion matrix, of the documents whose class is known by their folder or by the user.

// `session.matrixCell` is the cell that was chosen: { name, files }
const inMatrixCell = (doc) => session.matrixCell.files.includes(doc.record.file);

function showMatrixCell(cell) {
  byId("cell-filter")?.remove();
  byId("filter").append(html("option", { id: "cell-filter", value: "cell" }, cell.name));
  [session.matrixCell, byId("filter").value, byId("search").value] = [cell, "cell", ""];
  applyFilter();
}

function showMatrix() {
  const known = readable.filter(trueLabel);
  const right = known.filter((doc) => doc.label === doc.record.label).length;
  const summary = known.length
    ? `${right} of the ${known.length} documents whose class is known were predicted rightly ` +
      `(${percent(right / known.length)}). Choose a cell to see its documents.`
    : "No document's class is known yet. Check some, or make the report from one folder a class.";
  byId("matrix-body").replaceChildren(html("p", {}, summary), ...(known.length ? [matrixOf(known)] : []));
  byId("matrix").showModal();
}

function matrixOf(known) {
  const truths = new Set([...classes, ...known.map(trueLabel)]);
  const header = html("tr", {},
    html("td", { class: "muted" }, "true ↓  predicted →"),
    classes.map((name) => html("th", { scope: "col" }, html("span", {}, name))));
  const rows = [...truths].map((truth) => {
    const members = known.filter((doc) => doc.label === truth);
    const cells = classes.map((guess) => matrixCell(truth, guess, members));
    return html("tr", {}, html("th", { scope: "row" }, truth), cells);
  });
  return html("table", { class: classes.length > 8 && "narrow" }, header, rows);
}

function matrixCell(truth, guess, members) {
  const inCell = members.filter((doc) => doc.record.label === guess);
  if (!inCell.length) return html("td", { class: "muted" }, "·");
  const name = `${truth}, predicted as ${guess} (${inCell.length})`;
  const click = () => {
    byId("matrix").close();
    showMatrixCell({ name, files: inCell.map((doc) => doc.record.file) });
  };
  const style = { "--share": percent(0.12 + (0.33 * inCell.length) / members.length) };
  const kind = truth === guess ? "right" : "wrong";
  return html("td", {}, html("button", { class: kind, "aria-label": name, style, click }, String(inCell.length)));
}
