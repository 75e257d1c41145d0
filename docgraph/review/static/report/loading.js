// Loading label tables into the report. Nothing changes until all of them have been understood.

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
      : ways[await ask(`${open.where} has ${open.text}. What does the table mean by that?`, readings(open))];
  }
  return notation;
}

// The groups whose rows a table holds: the one that it is named after, or as in a flat export, those
// whose cells are among its columns. One such column makes no rows, nor do those that groups share.
function groupsIn({ group, header }) {
  if (group !== undefined) return group ? [group] : [];
  const keysOf = ({ cells }) => cells.map((cell) => columnKey(cell.name));
  return groups.filter((each) => {
    const keys = header.map(columnKey).filter((key) => keysOf(each).includes(key));
    const isOwn = (key) => !groups.some((other) => other !== each && keysOf(other).includes(key));
    return keys.length >= Math.min(each.cells.length, 2) && keys.some(isOwn);
  });
}

// Each line of a table as its document's name and, for each part that the table has, its cells.
// A cell is a list of { text }, or null if the table lacks its column or has it as not labelled.
function linesOf(table, unit) {
  const { header, rows } = table;
  const keys = header.map(columnKey);
  const twice = keys.find((key, at) => key && keys.indexOf(key) < at);
  if (twice) throw new TableError(`It has the column ${twice} twice.`);
  const placeOf = ({ name }) => keys.indexOf(columnKey(name));
  const given = [
    ...parts.flatMap((part, at) =>
      (part.group || table.group || placeOf(part) < 0 ? [] : [[part, [fields[at] ?? { name: part.name, type: "text" }]]])),
    ...groupsIn(table).map((group) => [partOf(group), group.cells]),
  ];
  const used = [header.findIndex(isFileColumn), ...given.flatMap(([, own]) => own.map(placeOf))];
  const lines = rows.map(({ number, cells }) => {
    const where = `${unit} ${number}`;
    const isUnlabelled = (field) => /^\s*[?？]\s*$/.test(cells[placeOf(field)] ?? "");
    const cellOf = (field) => (placeOf(field) < 0 || isUnlabelled(field)
      ? null
      : cellTexts(cells[placeOf(field)] ?? "", where).map((text) => ({ text, field, where })));
    const labelled = given.filter(([, own]) => !own.some(isUnlabelled) || own.some((field) => cellOf(field)?.length));
    return { name: String(cells[used[0]] ?? "").trim(), where, parts: labelled.map(([part, own]) => [part, own.map(cellOf)]) };
  });
  return { lines, any: given.length > 0, unused: header.filter((name, at) => tidy(name) && !used.includes(at)) };
}

// A cell's text as the report has it, if a spreadsheet only wore that down, or else as it stands.
function mended({ text, settled, where, worn }, here) {
  const whole = worn && !here.includes(settled) && here.find((each) => isWornFrom(settled, each));
  if (!whole && unlikeSpreadsheet(text) !== text) {
    throw new TableError(`${where} has ${text}, which a spreadsheet has left in place of a value.`);
  }
  return whole || settled;
}

function valuesFrom(doc, part, lines) {
  const here = textsOf(part.own(doc));
  const texts = new Set(lines.flat(2).map((cell) => mended(cell, here)));
  if (sorting && texts.size > 1) throw new TableError("It gives one document several classes.");
  return { labels: [...texts].map((text) => ({ text })), whole: true };
}

// A cell whose column the table lacks stays as it is in the row that is most like the table's.
function rowsFrom(doc, part, lines) {
  const several = lines.flat().find((cell) => cell?.length > 1);
  if (several) throw new TableError(`${several[0].where} has a list for ${several[0].field.name}, but a cell has one value.`);
  const rows = lines.filter((cells) => cells.some((cell) => cell?.length));
  const here = part.own(doc);
  const loosely = (text) => (Number.isNaN(Number(text)) ? text.toLowerCase() : String(Number(text)));
  const partners = pairRows(rows.map((cells) => ({ texts: cells.map((cell) => cell?.[0]?.settled) })), here, loosely);
  const labels = rows.map((cells, at) => {
    const { texts: theirs = [], from } = here[partners[at]] ?? {};
    const textOf = (cell, own = "") => (cell ? (cell.length ? mended(cell[0], [own]) : "") : own);
    return { texts: cells.map((cell, column) => textOf(cell, theirs[column])), from };
  });
  return { labels, whole: !rows.some((cells) => cells.includes(null)) };
}

function tablesIn(name, text) {
  if (/\.jsonl$/i.test(name)) return { tables: readJsonLines(text), unit: "Line", resaved: false };
  const named = /\.([^.]+?)(?: ?\(\d+\))?\.\w+$/.exec(name)?.[1] ?? "";
  const group = groups.find((each) => columnKey(each.name) === columnKey(named));
  // The report quotes every cell, and no spreadsheet does.
  return { tables: [{ ...readCsv(text), group }], unit: "Row", resaved: !text.startsWith('"file","') };
}

// Adds a file's labels to `found.labels`: by document and part, { labels, whole }.
async function addLabels(found, name, text) {
  const { tables, unit, resaved } = tablesIn(name, text);
  const read = tables.map((table) => linesOf(table, unit));
  if (!read.some(({ any }) => any)) {
    throw new TableError(`It has none of the columns ${(sorting ? parts : columns).map((each) => each.name).join(", ")}.`);
  }
  const lines = read.flatMap((each) => each.lines);
  const cells = lines.flatMap((line) => line.parts.flatMap(([, own]) => own.flat())).filter(Boolean);
  const notation = await tableNotation(cells);
  const inNotation = new Map([...new Set(cells.map(({ field }) => field))].map((field) => [field, { ...field, ...notation }]));
  for (const cell of cells) {
    cell.settled = settle(inNotation.get(cell.field), cell.text);
    cell.worn = resaved || cell.field.type === "amount"; // 9.5 is 9.50, whoever wrote it
  }
  const matched = matchNames([...new Set(lines.map((line) => line.name))]);
  for (const [doc, own] of Map.groupBy(lines, (line) => matched.get(line.name))) {
    if (!doc) {
      for (const line of own) found.strays.add(line.name || line.where.toLowerCase());
      continue;
    }
    const labels = found.labels.get(doc) ?? new Map();
    for (const [part, entries] of Map.groupBy(own.flatMap((line) => line.parts), ([each]) => each)) {
      if (labels.has(part)) throw new TableError(`It and another table both give ${part.name} for ${doc.record.file}.`);
      const given = (part.group ? rowsFrom : valuesFrom)(doc, part, entries.map(([, each]) => each));
      // An empty class means unlabelled.
      if (!sorting || given.labels.length) labels.set(part, given);
    }
    if (labels.size) found.labels.set(doc, labels);
  }
  found.unused.push(...read.flatMap(({ unused }) => unused));
}

async function takeLabels({ labels, unused, strays }) {
  // A table of `predict` holds what nobody has checked.
  const trusted = !unused.map(columnKey).includes("review");
  const differing = (doc, given) =>
    [...given].filter(([part, each]) => !part.same(each.labels, part.own(doc))).map(([part]) => part);
  let taken = [...labels].map(([doc, given]) => ({ doc, given, others: differing(doc, given) }));
  const isWorkedOn = (doc) => doc.checked || parts.some((part) => !doc.loaded.includes(part) && isChanged(doc, part));
  const clashes = ({ doc, others }) => others.length && (isWorkedOn(doc) || others.some((part) => doc.loaded.includes(part)));
  if (taken.some(clashes)) {
    const question = `The table differs from your work on ${listed(taken.filter(clashes).map(({ doc }) => doc.record.file))}.`;
    if (await ask(question, ["Take the table's", "Keep mine"])) taken = taken.filter((each) => !clashes(each));
  }
  for (const { doc, given, others } of taken) {
    for (const part of others) part.take(doc, given.get(part).labels);
    const kept = doc.loaded.filter((part) => !others.includes(part));
    doc.loaded = parts.filter((part) => kept.includes(part) || (trusted && given.get(part)?.whole));
    doc.checked = doc.loaded.length === parts.length || (doc.checked && !others.length);
    doc.corrected = isCorrected(doc);
    store(doc, [...given.keys()]);
  }
  showAgain(taken.map(({ doc }) => doc));
  showStatus(`${taken.length} loaded`);
  const open = taken.filter(({ doc }) => !doc.checked).map(({ doc }) => doc.record.file);
  const cause = trusted ? `lacks ${groups.length ? "a field, a cell or their rows" : "a field"}` : "holds predictions";
  return [
    strays.size && `These rows fit no one readable document here, and were left out: ${listed([...strays])}.`,
    unused.length && `These columns were left out: ${listed(unused)}.`,
    open.length && `These are not marked as checked, as the table ${cause}: ${listed(open)}.`,
  ].filter(Boolean);
}

const listed = (names) => names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");

async function loadTables(files) {
  const known = JSON.stringify([columns, classes, documents.map((doc) => doc.record)]);
  const codePage = /\p{sc=Han}/u.test(known) ? "gb18030" : "windows-1252";
  const found = { labels: new Map(), unused: [], strays: new Set() };
  let [remarks, file] = [];
  try {
    for (file of files) {
      if (file.size > 200 * 2 ** 20) throw new TableError("It is past the limit of 200 MB for a label table.");
      await addLabels(found, file.name, decodeTable(await file.arrayBuffer(), codePage));
    }
    remarks = await takeLabels(found);
  } catch (error) {
    if (error === CANCELLED) return;
    if (!(error instanceof TableError || error instanceof DOMException)) throw error;
    remarks = [`${file.name} was not loaded${files.length > 1 ? ", nor were the others" : ""}. ${error.message}`];
  }
  if (remarks.length) tell(remarks);
}
