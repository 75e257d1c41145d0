// Loading a label table into the report. Nothing changes until all of it has been understood.

const stepsOf = (path) =>
  path.normalize("NFC").toLowerCase().split(/[/\\]/).map(tidy).filter((step) => step && step !== ".");

// Which document each name means. Two paths agree if one ends with the whole of the other.
function matchNames(names) {
  const byName = Map.groupBy(documents, (doc) => stepsOf(doc.record.file).at(-1));
  const exact = new Map(documents.map((doc) => [doc.record.file, doc]));
  const fits = names.map((name) => {
    if (exact.has(name)) return [name, [exact.get(name)]];
    const steps = stepsOf(name).reverse();
    const agrees = (doc) => stepsOf(doc.record.file).reverse().every((step, at) => step === (steps[at] ?? step));
    return [name, (byName.get(steps[0]) ?? []).filter(agrees)];
  });
  const claims = Map.groupBy(fits.filter(([, docs]) => docs.length === 1), ([, [doc]]) => doc);
  return new Map([...claims].flatMap(([doc, rivals]) => {
    const meant = rivals.length === 1 ? rivals[0] : rivals.find(([name]) => name === doc.record.file);
    return meant && !doc.record.error ? [[meant[0], doc]] : [];
  }));
}

// What is left of a text that a spreadsheet has opened and saved: 410 of 0410, 9 of 9.00,
// 1.23457E+11 of a long number, and ? of a letter that its code page lacks.
function isWornFrom(text, whole) {
  const rounded = /^-?\d(?:[.,](\d+))?E[+-]\d\d$/i.exec(text);
  const [number, first] = [text, whole].map((each) => Number(each.replace(",", ".")));
  if (rounded) return number === Number(first.toExponential(rounded[1]?.length ?? 0));
  if (/^-?\d{1,15}([.,]\d+)?$/.test(text)) return number === first && text.length <= whole.length;
  return text.length === whole.length &&
    text.split("").every((mark, at) => mark === whole[at] || (mark === "?" && whole[at] > "\x7f"));
}

// A spreadsheet writes dates and numbers in its user's way, which need not be the pages'.
async function tableNotation(cells) {
  const notation = {};
  for (const [key, isOf, tells] of [
    ["date_order", (field) => field.type === "date",
      { DMY: /^(1[3-9]|[23]\d)[-/.]\d\d?[-/.]|^\d\d?\.\d\d?\./, MDY: /^\d\d?[-/.](1[3-9]|[23]\d)[-/.]/ }],
    ["decimal_mark", (field) => !["date", "text"].includes(field.type), { ".": /\.\d\d?$/, ",": /,\d\d?$/ }],
  ]) {
    const own = cells.filter(({ field }) => isOf(field));
    const ways = Object.keys(tells);
    const readings = ({ field, text }) => ways.map((way) => settle({ ...field, [key]: way }, text));
    const told = ways.filter((way) => own.some(({ text }) => tells[way].test(text)));
    const open = own.find((cell) => new Set(readings(cell)).size > 1);
    if (!open) continue;
    notation[key] = told.length === 1
      ? told[0]
      : ways[await ask(`Row ${open.number} has ${open.text}. What does the table mean by that?`, readings(open))];
  }
  return notation;
}

async function labelsOf(text) {
  const { header, rows } = readCsv(text);
  const wanted = sorting ? [{ name: "label", type: "text" }] : fields;
  const keys = header.map(columnKey);
  const places = wanted.map((field) => keys.indexOf(columnKey(field.name)));
  if (places.every((place) => place < 0)) {
    throw new TableError(`It has none of the columns ${wanted.map((field) => field.name).join(", ")}.`);
  }
  const twice = keys.find((key, at) => key && keys.indexOf(key) < at);
  if (twice) throw new TableError(`It has the column ${twice} twice.`);
  const fileAt = header.findIndex(isFileColumn);
  const nameOf = (row) => (row.cells[fileAt] ?? "").trim();
  const matched = matchNames([...new Set(rows.map(nameOf))]);
  const cells = rows.flatMap((row) => wanted.flatMap((field, column) =>
    cellTexts(row.cells[places[column]] ?? "", row.number).map((text) =>
      ({ doc: matched.get(nameOf(row)), number: row.number, field, column, text }))));
  const notation = await tableNotation(cells);
  const labels = new Map([...matched.values()].map((doc) => [doc, places.map((place) => (place < 0 ? null : []))]));
  // The report quotes every cell, and no spreadsheet does.
  const resaved = !text.startsWith('"file","');
  for (const { doc, number, field, column, text } of cells.filter((cell) => cell.doc)) {
    const settled = settle({ ...field, ...notation }, text);
    const here = currentTexts(doc, column);
    const whole = resaved && !here.includes(settled) && here.find((each) => isWornFrom(settled, each));
    if (!whole && unlikeSpreadsheet(text) !== text) {
      throw new TableError(`Row ${number} has ${text}, which a spreadsheet has left in place of a value.`);
    }
    labels.get(doc)[column].push(whole || settled);
  }
  if (sorting && [...labels.values()].some(([texts]) => new Set(texts).size > 1)) {
    throw new TableError("It gives one document several classes.");
  }
  const unused = header.filter((name, at) => tidy(name) && at !== fileAt && !places.includes(at));
  const strays = rows.filter((row) => !matched.has(nameOf(row))).map((row) => nameOf(row) || `row ${row.number}`);
  // A table of `predict` holds what nobody has checked.
  const checked = !places.includes(-1) && !unused.map(columnKey).includes("review");
  return { labels, checked, unused, strays };
}

const currentTexts = (doc, column) => (sorting ? [doc.label] : textsOf(doc.values[column]));

async function takeLabels({ labels, checked, unused, strays }) {
  // An empty class means unlabelled.
  let taken = [...labels].filter(([, columns]) => !sorting || columns[0].length);
  const differs = ([doc, columns]) => (doc.checked || doc.corrected) &&
    columns.some((texts, column) => texts && String([...new Set(texts)]) !== String(currentTexts(doc, column)));
  const clashes = taken.filter(differs);
  if (clashes.length) {
    const question = `The table differs from your work on ${listed(clashes.map(([doc]) => doc.record.file))}.`;
    if (await ask(question, ["Take the table's", "Keep mine"])) taken = taken.filter((each) => !differs(each));
  }
  for (const [doc, columns] of taken) {
    doc.checked = checked || (doc.checked && !differs([doc, columns]));
    const given = [...columns.keys()].filter((column) => columns[column]);
    for (const column of given) {
      if (sorting) doc.label = knownClass(columns[column][0]);
      else doc.values[column] = withPredictions(doc, column, columns[column].map((text) => ({ text })));
    }
    doc.corrected = isCorrected(doc);
    store(doc, given);
  }
  showAgain(taken.map(([doc]) => doc));
  showStatus(`${taken.length} loaded`);
  return [
    strays.length && `These rows fit no one readable document here, and were left out: ${listed(strays)}.`,
    unused.length && `These columns were left out: ${listed(unused)}.`,
    !checked && "The documents are not marked as checked, as the table lacks a field or holds predictions.",
  ].filter(Boolean);
}

const listed = (names) => names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");

async function loadTable(file) {
  const known = JSON.stringify([about, documents.map((doc) => doc.record)]);
  const codePage = /\p{sc=Han}/u.test(known) ? "gb18030" : "windows-1252";
  let remarks;
  try {
    if (file.size > 200 * 2 ** 20) throw new TableError("It is past the limit of 200 MB for a label table.");
    remarks = await takeLabels(await labelsOf(decodeTable(await file.arrayBuffer(), codePage)));
  } catch (error) {
    if (error === CANCELLED) return;
    if (!(error instanceof TableError || error instanceof DOMException)) throw error;
    remarks = [`${file.name} was not loaded. ${error.message}`];
  }
  if (remarks.length) tell(remarks);
}
