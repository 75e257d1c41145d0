// The table that `fit` reads. Each rule here answers one in datasets/tables.

// The reader refuses what looks like a spreadsheet's error or its rounded number. Labels are
// compared without their spaces, so one more lets such a text through as the same value.
const SPREADSHEET_ERROR = new RegExp(`^(?:${rules.spreadsheet_error})$`);
const unlikeSpreadsheet = (text) =>
  text.replace(SPREADSHEET_ERROR.test(text) ? "#" : /^-?\d[.,]\d+(?=[Ee][+-]\d\d$)/, "$& ");

const looksGuarded = (text) => unguarded(text) !== text;

// One text, or a list of them.
function labelValue(texts) {
  const safe = texts.map(unlikeSpreadsheet);
  // Alone in its cell, such a text would be read as a list, or lose its apostrophe.
  return safe.length > 1 || safe.some((text) => text.startsWith("[") || looksGuarded(text)) ? safe : safe[0];
}

function labelCell(texts) {
  const value = labelValue(texts) ?? "";
  return Array.isArray(value) ? JSON.stringify(value) : value;
}

const csvCell = (text) => `"${guarded(text).replaceAll('"', '""')}"`;

function labelTable(chosen) {
  const header = ["file", ...(sorting ? ["label"] : fields.map((field) => field.name))];
  const rows = chosen.map((doc) => [
    (looksGuarded(doc.record.file) ? "./" : "") + doc.record.file,
    ...(sorting ? [[doc.label]] : doc.values.map(textsOf)).map(labelCell),
  ]);
  // Without the byte order mark, Excel takes UTF-8 for its local code page.
  return `\ufeff${[header, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`).join("")}`;
}

// Rows come in JSON Lines, as in CSV they would take a second file. A line that lacks a group says
// nothing of its rows.
function labelLines(chosen, isLabel) {
  const valueOf = (doc, part) => {
    if (!part.group) return labelValue(textsOf(part.own(doc))) ?? null;
    return part.own(doc).map(({ texts }) =>
      Object.fromEntries(part.group.cells.map(({ name }, at) => [name, texts[at] ? labelValue([texts[at]]) : null])));
  };
  return chosen.map((doc) => {
    const entries = parts.filter((part) => isLabel(doc, part)).map((part) => [part.name, valueOf(doc, part)]);
    return `${JSON.stringify(Object.fromEntries([["file", doc.record.file], ...entries]))}\n`;
  }).join("");
}

// A file that could not be read gets no row: an empty one would say that it has no values. For the
// same reason, a document gets none unless all its fields are labels.
function download() {
  const all = byId("rows").value === "all";
  const isLabel = (doc, part) => all || doc.checked || doc.loaded.includes(part);
  const isChosen = (doc) => parts.some((part) => isLabel(doc, part)) && parts.every((part) => part.group || isLabel(doc, part));
  const chosen = readable.filter(isChosen);
  if (!chosen.length) {
    showStatus(all ? "there is nothing to download" : "check a document first", true);
    return;
  }
  const [name, text] = about.cuts ? ["cuts.jsonl", cutLines(chosen)]
    : groups.length ? ["labels.jsonl", labelLines(chosen, isLabel)] : ["labels.csv", labelTable(chosen)];
  const address = URL.createObjectURL(new Blob([text], { type: name.endsWith(".jsonl") ? "application/jsonl" : "text/csv" }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  const [partial, corrected] = [
    (doc) => doc.loaded.length && !isChosen(doc),
    (doc) => doc.corrected && parts.some((part) => !isLabel(doc, part) && isChanged(doc, part)),
  ].map((test) => readable.filter(test).length);
  const leftOut = [
    corrected && `${corrected} corrected but unchecked left out`,
    partial && `${partial} loaded without every field left out`,
  ].filter(Boolean).join(" · ");
  session.unsaved = Boolean(leftOut);
  showStatus(leftOut || "downloaded", session.unsaved);
}
