// The documents, and what the user has done to them.

const about = JSON.parse(byId("about").textContent);
const { fields, classes, rules } = about;
const sorting = classes.length > 0;

const COLOURS = [
  "#1f5fd1", "#c2410c", "#15803d", "#9333ea", "#be185d", "#0e7490", "#856404", "#4338ca", "#b91c1c",
];
const colourOf = (column) => COLOURS[column % COLOURS.length];

// A document's `values` has a list for each field. An item is a `text`, with the prediction that it
// is (`found`) or the place that the user took it from (`places`). A classifier's has a `label`.
const documents = [...document.querySelectorAll("script.summary")].map((block, number) => {
  const record = JSON.parse(block.textContent);
  const doc = { number, record, checked: false, values: [], label: null };
  if (record.error) return { ...doc, confidence: Infinity };
  if (sorting) return { ...doc, confidence: record.confidence, label: firstLabel(record) };
  const confidences = fields.map(({ name }) => fieldConfidence(record, name));
  const values = fields.map((_, column) => predicted(record, column));
  return { ...doc, values, confidence: Math.min(...confidences) };
});
const readable = documents.filter((doc) => !doc.record.error);
const ranked = [...readable]
  .sort((one, other) => other.record.review - one.record.review || one.confidence - other.confidence)
  .concat(documents.filter((doc) => doc.record.error));

const session = { current: null, unsaved: false };

// A class that the user has already given, by its folder, goes before the model's.
function firstLabel(record) {
  return record.folder ?? record.label;
}

// Of its least confident value, or of its being empty.
function fieldConfidence(record, name) {
  const found = record.fields[name];
  return found.length ? Math.min(...found.map((each) => each.confidence)) : (record.absent[name] ?? 0);
}

const knownClass = (name) => classes.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name;

function predicted(record, column) {
  const field = fields[column];
  return record.fields[field.name].map((found) => ({ text: settleValue(field, found), found }));
}

const textsOf = (items) => [...new Set(items.map((item) => item.text).filter(Boolean))];

const sameTexts = (one, other) => JSON.stringify(textsOf(one)) === JSON.stringify(textsOf(other));
const fieldChanged = (doc, column) => !sameTexts(doc.values[column], predicted(doc.record, column));

// Items from storage or a table. One that says what a prediction says is that prediction.
function withPredictions(doc, column, items) {
  const first = predicted(doc.record, column);
  return items.map((item) => first.find((each) => each.text === item.text) ?? item);
}

function isCorrected(doc) {
  if (doc.record.error) return false;
  if (sorting) return doc.label !== firstLabel(doc.record);
  return fields.some((_, column) => fieldChanged(doc, column));
}

// The class that is known to be right, if any is.
const trueLabel = (doc) => (doc.checked || doc.corrected || doc.record.folder ? doc.label : null);

function placesOf(item) {
  return item.places ?? (item.found ? [item.found, ...(item.found.continued ?? [])] : []);
}
