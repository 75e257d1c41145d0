// The table that `fit` reads. Each rule here answers one in datasets/tables.

// The reader refuses what looks like a spreadsheet's error or its rounded number. Labels are
// compared without their spaces, so one more lets such a text through as the same value.
const SPREADSHEET_ERROR = new RegExp(`^(?:${rules.spreadsheet_error})$`);
const unlikeSpreadsheet = (text) =>
  text.replace(SPREADSHEET_ERROR.test(text) ? "#" : /^-?\d[.,]\d+(?=[Ee][+-]\d\d$)/, "$& ");

const looksGuarded = (text) => unguarded(text) !== text;

function labelCell(texts) {
  const safe = texts.map(unlikeSpreadsheet);
  // Alone in its cell, such a text would be read as a list, or lose its apostrophe.
  const needsList = safe.length > 1 || safe.some((text) => text.startsWith("[") || looksGuarded(text));
  return needsList ? JSON.stringify(safe) : (safe[0] ?? "");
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

// A file that could not be read gets no row: an empty one would say that it has no values.
function download() {
  const all = byId("rows").value === "all";
  const chosen = readable.filter((doc) => all || doc.checked);
  if (!chosen.length) {
    showStatus(all ? "there is nothing to download" : "check a document first");
    return;
  }
  const address = URL.createObjectURL(new Blob([labelTable(chosen)], { type: "text/csv" }));
  html("a", { href: address, download: "labels.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
  const leftOut = readable.filter((doc) => !all && doc.corrected && !doc.checked).length;
  session.unsaved = leftOut > 0;
  showStatus(leftOut ? `${leftOut} corrected but unchecked left out` : "downloaded");
}
