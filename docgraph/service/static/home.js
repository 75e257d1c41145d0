let uploads = Promise.resolve();

function send(files, folders = []) {
  for (const file of files) {
    const answer = html("div", { class: "muted" }, "Reading…");
    byId("results").prepend(html("section", {}, html("h2", {}, file.name), answer));
    const outcome = () => (folders.includes(file.name)
      ? { error: "This is a folder. Open it, and drop the files that are in it." }
      : predict(file));
    // One at a time, so that a dropped folder's worth does not fill the server's queue.
    uploads = uploads.then(async () => answer.replaceWith(...describeAll(await outcome())));
  }
}

async function predict(file) {
  const body = new FormData();
  body.append("file", file);
  try {
    return await (await fetch("predict", { method: "POST", body })).json();
  } catch {
    // Sending fails in the same way when the file is gone, or may not be read.
    return file.slice(0, 1).arrayBuffer().then(
      () => ({ error: "The file could not be sent. See whether the server is still running." }),
      () => ({ error: "The browser could not read this file. See that it is still there, and choose it again." }),
    );
  }
}

function describeAll(answer) {
  if (!Array.isArray(answer)) return describe(answer);
  const nameOf = ({ file, page_range: range }) => (range ? `${file}, ${pagesNamed(range)}` : file);
  return answer.flatMap((record) => [html("h3", {}, nameOf(record)), ...describe(record)]);
}

function describe(record) {
  if (record.error) return [html("p", { class: "error" }, record.error)];
  const tables = [
    record.scores && tableOf(["Class", "Score"], scoreRows(record)),
    record.fields && tableOf(["Field", "Value", "Page", "Confidence"], valueRows(record)),
    ...Object.entries(record.rows ?? {}).flatMap(groupOf),
  ].filter(Boolean);
  const source = html("pre", {}, JSON.stringify(record, null, 2));
  const verdict = html("p", { class: record.review ? "doubt" : "good" }, record.review ? "To review" : "Needs no review");
  const reasons = html("ul", {}, record.reasons.map((reason) => html("li", {}, reason.message)));
  return [verdict, reasons, ...tables, html("details", {}, html("summary", {}, "The record as JSON"), source)];
}

const confidenceOf = (each) => percent(each.confidence) + (each.review ? ", review" : "");
const shown = (each) =>
  (each.value === null ? each.text : [each.currency_code ?? each.currency, each.value].filter(Boolean).join(" "));

function valueRows(record) {
  return Object.entries(record.fields).flatMap(([name, values]) => {
    if (!values.length) {
      const review = record.reasons.some((reason) => reason.field === name);
      const sureness = name in record.absent ? confidenceOf({ confidence: record.absent[name], review }) : "";
      return [[name, html("span", { class: "muted" }, "not found"), "", sureness]];
    }
    return values.map((each) => [name, shown(each), String(each.page), confidenceOf(each)]);
  });
}

function groupOf([name, rows]) {
  if (!rows.length) return [html("h3", {}, name), html("p", { class: "muted" }, "No rows were found.")];
  const lines = rows.map((row, at) => {
    const cells = Object.values(row.cells);
    const places = cells.filter(Boolean).flatMap((cell) => [cell, ...(cell.continued ?? [])]);
    const pages = new Set(places.map(({ page }) => page));
    return [String(at + 1), ...cells.map((cell) => cell && shown(cell)), [...pages].join(", "), confidenceOf(row)];
  });
  const table = tableOf(["Row", ...Object.keys(rows[0].cells), "Page", "Confidence"], lines);
  for (const [at, line] of [...table.rows].slice(1).entries()) line.classList.toggle("to-review", rows[at].review);
  return [html("h3", {}, name), html("div", { class: "rows" }, table)];
}

function scoreRows(record) {
  return Object.entries(record.scores)
    .sort((one, other) => other[1] - one[1])
    .map(([name, score]) => [name, name === record.label ? confidenceOf(record) : percent(score)]);
}

function tableOf(header, rows) {
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return rows.length > 0 && html("table", {}, line("th", header), rows.map((cells) => line("td", cells)));
}

byId("files").addEventListener("change", ({ target }) => {
  send([...target.files]);
  target.value = "";
});
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind !== "drop") return;
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    send([...event.dataTransfer.files], entries.filter((entry) => entry?.isDirectory).map(({ name }) => name));
  });
}
