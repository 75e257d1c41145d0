// A group's rows, and how those of a table or of storage are told from the predicted ones.
//
// A row has `items`, one for each cell. A predicted row also has its record (`found`), its `number`
// and its `first` texts. One that the user `removed` stays, struck out, so that it can come back.
// Outside the page a row is a `label`: { texts }, perhaps with `from`, the number that it had, and
// the `places` that its cells were taken from.

// A text such as "1" is in most rows, and trying them all would take quadratic time.
const MOST_CANDIDATES = 20;

function firstRows(record, group) {
  return (record.rows?.[group.name] ?? []).map((found, at) => {
    const texts = group.cells.map((cell) => (found.cells[cell.name] ? settleValue(cell, found.cells[cell.name]) : ""));
    return { found, texts, from: at + 1 };
  });
}

function predictedRow(group, { found, texts, from }) {
  const items = group.cells.map((cell, at) => ({ text: texts[at], found: found.cells[cell.name] }));
  return { found, number: from, first: texts, items };
}

const emptyRow = (group) => ({ items: group.cells.map(() => ({ text: "" })) });
const isKept = (row) => !row.removed && row.items.some((item) => item.text);

function changeOf(row) {
  if (!row.found) return isKept(row) ? "added" : null;
  if (!isKept(row)) return "removed";
  return row.items.some((item, at) => item.text !== row.first[at]) ? "edited" : null;
}

function labelOf({ items, number }) {
  const places = items.some((item) => item.places) ? items.map((item) => item.places) : undefined;
  return { texts: items.map((item) => item.text), from: number, places };
}

// As multisets: their order means nothing, and equal rows count apart.
function sameRows(one, other) {
  const sorted = (labels) => labels.map((label) => label.texts.join("\n")).sort().join("\n");
  return one.length === other.length && sorted(one) === sorted(other);
}

// Each label's partner among `others`, by index, or undefined. Equal rows pair off first. Of the
// rest, a label takes the row that shares most of its cells, if that is half of them.
function pairRows(labels, others, keyOf = (text) => text) {
  const [keys, theirs] = [labels, others].map((side) =>
    side.map(({ texts }) => texts.map((text) => (text ? keyOf(text) : ""))));
  const partners = labels.map(() => undefined);
  const free = new Set(others.keys());
  const shared = (at, other) => keys[at].filter((key, cell) => key && key === theirs[other][cell]).length;
  const pairBy = (entriesOf, least) => {
    const index = new Map();
    for (const other of free) {
      for (const entry of entriesOf(theirs[other])) index.set(entry, (index.get(entry) ?? new Set()).add(other));
    }
    for (const [at, { from }] of labels.entries()) {
      if (partners[at] !== undefined) continue;
      const candidates = free.has(from - 1) ? [from - 1] : [];
      for (const entry of entriesOf(keys[at])) {
        const end = candidates.length + MOST_CANDIDATES;
        for (const other of index.get(entry) ?? []) if (candidates.push(other) === end) break;
      }
      const fitting = candidates.filter((other) => least(keys[at], theirs[other], shared(at, other)));
      if (!fitting.length) continue;
      partners[at] = fitting.reduce((best, other) => (shared(at, other) > shared(at, best) ? other : best));
      free.delete(partners[at]);
      for (const entry of entriesOf(theirs[partners[at]])) index.get(entry).delete(partners[at]);
    }
  };
  pairBy((row) => [row.join("\n")], (row, other) => row.join("\n") === other.join("\n"));
  pairBy(
    (row) => row.flatMap((key, cell) => (key ? [`${cell} ${key}`] : [])),
    (row, _, count) => 2 * count >= row.filter(Boolean).length,
  );
  return partners;
}

// The predicted rows in page order, as these labels have them. A row that only the labels have
// follows the one that it follows there.
function withPredictedRows(group, first, labels) {
  const rows = first.map((each) => ({ ...predictedRow(group, each), removed: true }));
  const following = [[], ...rows.map(() => [])];
  let last = -1;
  for (const [at, partner] of pairRows(labels, first).entries()) {
    const { texts, places } = labels[at];
    const row = rows[partner] ?? emptyRow(group);
    row.removed = false;
    row.items = row.items.map((item, cell) =>
      (places?.[cell] ? { text: texts[cell], places: places[cell] } : { ...item, text: texts[cell] }));
    if (partner === undefined) following[last + 1].push(row);
    else last = partner;
  }
  return following.flatMap((added, at) => (at ? [rows[at - 1], ...added] : added));
}
