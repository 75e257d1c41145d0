let uploads = Promise.resolve();

function send(files) {
  for (const file of files) {
    const answer = html("div", { class: "muted" }, "Reading…");
    byId("results").prepend(html("section", {}, html("h2", {}, file.name), answer));
    // One at a time, so that a dropped folder's worth does not fill the server's queue.
    uploads = uploads.then(async () => answer.replaceWith(...describe(await predict(file))));
  }
}

async function predict(file) {
  const body = new FormData();
  body.append("file", file);
  try {
    return await (await fetch("predict", { method: "POST", body })).json();
  } catch {
    return { error: "The file could not be sent. See whether the server is still running." };
  }
}

function describe(record) {
  if (record.error) return [html("p", { class: "error" }, record.error)];
  const table = record.fields
    ? tableOf(["Field", "Value", "Page", "Confidence"], valueRows(record))
    : tableOf(["Class", "Score"], scoreRows(record));
  const source = html("pre", {}, JSON.stringify(record, null, 2));
  const verdict = html("p", { class: record.review ? "doubt" : "good" }, record.review ? "To review" : "Needs no review");
  const reasons = html("ul", {}, record.reasons.map((reason) => html("li", {}, reason.message)));
  return [verdict, reasons, table, html("details", {}, html("summary", {}, "The record as JSON"), source)];
}

const confidenceOf = (each) => percent(each.confidence) + (each.review ? ", review" : "");

function valueRows(record) {
  return Object.entries(record.fields).flatMap(([name, values]) => {
    if (!values.length) {
      const review = record.reasons.some((reason) => reason.field === name);
      const sureness = name in record.absent ? confidenceOf({ confidence: record.absent[name], review }) : "";
      return [[name, html("span", { class: "muted" }, "not found"), "", sureness]];
    }
    return values.map((each) => {
      const shown = each.value === null ? [each.text] : [each.currency_code ?? each.currency, each.value];
      return [name, shown.filter(Boolean).join(" "), String(each.page), confidenceOf(each)];
    });
  });
}

function scoreRows(record) {
  return Object.entries(record.scores)
    .sort((one, other) => other[1] - one[1])
    .map(([name, score]) => [name, name === record.label ? confidenceOf(record) : percent(score)]);
}

function tableOf(header, rows) {
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  return html("table", {}, line("th", header), rows.map((cells) => line("td", cells)));
}

byId("files").addEventListener("change", ({ target }) => {
  send([...target.files]);
  target.value = "";
});
for (const kind of ["dragover", "dragleave", "drop"]) {
  addEventListener(kind, (event) => {
    event.preventDefault();
    byId("drop").classList.toggle("over", kind === "dragover");
    if (kind === "drop") send([...event.dataTransfer.files]);
  });
}
