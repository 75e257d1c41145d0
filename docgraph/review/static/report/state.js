// The documents, and what the user has done to them.

const about = JSON.parse(byId("about").textContent);
const { fields, groups, classes, rules } = about;
const sorting = classes.length > 0 || Boolean(about.class_column);

const COLOURS = [
  "#1f5fd1", "#c2410c", "#15803d", "#9333ea", "#be185d", "#0e7490", "#856404", "#4338ca", "#b91c1c",
];
// A column is a field or a group's cell. Its number is also its key and its colour.
const columns = [...fields, ...groups.flatMap((group) => group.cells)];
const colourOf = (column) => COLOURS[column % COLOURS.length];

// An item is a `text`, with the prediction that it is (`found`) or the place that the user took it
// from (`places`). A document's `values` has a list of items for each field, and its `rows` a list
// for each group. A classifier's has a `label`.
const documents = [...document.querySelectorAll("script.summary")].map((block, number) => {
  const record = JSON.parse(block.textContent);
  const doc = { number, record, checked: false, loaded: [], values: [], rows: new Map(), label: null };
  if (record.error) return { ...doc, confidence: Infinity };
  if (about.labelling) return { ...doc, confidence: Infinity };
  if (about.cuts) return { ...doc, ...packetOf(record) };
  if (sorting) {
    if (isMisfiled(record)) askForReview(record);
    return { ...doc, confidence: record.scores[firstLabel(record)], label: firstLabel(record) };
  }
  const first = new Map(groups.map((group) => [group, firstRows(record, group)]));
  const confidences = [
    ...fields.map(({ name }) => leastConfidence(record.fields[name], record.absent[name] ?? 0)),
    ...groups.map(({ name }) => leastConfidence(record.rows?.[name] ?? [], record.absent[name] ?? Infinity)),
  ];
  return { ...doc, first, confidence: Math.min(...confidences) };
});
const readable = documents.filter((doc) => !doc.record.error);
const ranked = [...readable]
  .sort((one, other) => isMisfiled(other.record) - isMisfiled(one.record) ||
    other.record.review - one.record.review || one.confidence - other.confidence)
  .concat(documents.filter((doc) => doc.record.error));

// `target` is the spot that the user was last in: { item, column }, and a cell's `group` and `row`.
const session = { current: null, target: null, unsaved: false };

// A class that the user has already given, by its folder, goes before the model's.
function firstLabel(record) {
  return record.folder ?? record.label;
}

function isMisfiled(record) {
  return firstLabel(record) !== record.label;
}

function askForReview(record) {
  const message = `Its folder says ${record.folder}, but the model says ${record.label}.`;
  Object.assign(record, { review: true, reasons: [{ code: "disagrees", message }, ...record.reasons] });
}

function leastConfidence(found, ifNone) {
  return found.length ? found.reduce((least, each) => Math.min(least, each.confidence), 1) : ifNone;
}

// The model's classes, and those that the user has given to documents other than `doc`.
function allClasses(doc) {
  const given = new Set(readable.filter((each) => each !== doc).map((each) => each.label).filter(Boolean));
  return [...new Set([...classes, ...[...given].sort()])];
}

function knownClass(doc, name) {
  const fold = (text) => text.normalize("NFKC").toUpperCase().toLowerCase();
  if (classes.includes(name)) return name;
  return allClasses(doc).find((each) => fold(each) === fold(name)) ?? name;
}

function predicted(record, column) {
  const field = fields[column];
  return (record.fields[field.name] ?? []).map((found) => ({ text: settleValue(field, found), found }));
}

const textsOf = (items) => [...new Set(items.map((item) => item.text).filter(Boolean))];
const sameTexts = (one, other) => textsOf(one).sort().join("\n") === textsOf(other).sort().join("\n");

function placesOf(item) {
  return item.places ?? item.found?.saved ?? (item.found ? [item.found, ...(item.found.continued ?? [])] : []);
}

// What is checked, stored and loaded as one: the class, a field, or a group's rows. Each gives its
// labels as they are now (`own`) and as predicted (`first`), and can `take` others.
const classPart = {
  name: about.class_column ?? "label",
  own: (doc) => [{ text: doc.label }],
  first: (doc) => [{ text: firstLabel(doc.record) }],
  same: sameTexts,
  take: (doc, [{ text }]) => { doc.label = text && knownClass(doc, text); },
};

const fieldPart = (field, column) => ({
  name: field.name,
  slot: `field ${field.name}`,
  own: (doc) => doc.values[column].filter((item) => item.text).map((item) =>
    ({ text: item.text, places: placesOf(item).map(({ page, boxes }) => ({ page, boxes })) })),
  first: (doc) => predicted(doc.record, column),
  same: sameTexts,
  // One that says what a prediction says is that prediction.
  take(doc, items) {
    const first = predicted(doc.record, column);
    doc.values[column] = items.map((item) => first.find((each) => each.text === item.text) ?? item);
  },
});

const groupPart = (group) => ({
  name: group.name,
  group,
  slot: `rows ${JSON.stringify([group, ...group.cells].map(({ name }) => name))}`,
  own: (doc) => doc.rows.get(group).filter(isKept).map(labelOf),
  first: (doc) => doc.first.get(group),
  same: sameRows,
  take(doc, labels) {
    const first = doc.first.get(group);
    const rows = labels === first ? first.map((each) => predictedRow(group, each)) : withPredictedRows(group, first, labels);
    doc.rows.set(group, rows);
  },
});

const parts = about.cuts ? [cutsPart()] : sorting ? [classPart] : [...fields.map(fieldPart), ...groups.map(groupPart)];
const partOf = (group) => parts.find((part) => part.group === group);
const isChanged = (doc, part) => !part.same(part.own(doc), part.first(doc));
const isCorrected = (doc) => !doc.record.error && parts.some((part) => isChanged(doc, part));

// Back to the prediction, which is nobody's label.
function undo(doc, part) {
  part.take(doc, part.first(doc));
  doc.loaded = doc.loaded.filter((each) => each !== part);
}

// The class that is known to be right, if any is.
const trueLabel = (doc) => (doc.checked || doc.corrected || doc.record.folder ? doc.label : null);
