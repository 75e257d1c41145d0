// What a report does by itself, where `docgraph label` has its server.

const ADVICE = "To correct a value, type over it, or go to it and drag over the right words on the page.";
const [YOURS, NOT_SAVED] = ["edited", "not downloaded yet"];

const pageAt = (index) => JSON.parse(byId(`page-${session.current.number}-${index}`).textContent);
const bringUp = showDocument;
const afterGiving = () => {};

const summaryOf = ({ record }) =>
  summaryWith(record.review ? "To review" : "Needs no review", record.review && "doubt", record.reasons);

function listingOf(doc, folder) {
  const { error } = doc.record;
  const disputed = sorting && doc.label !== doc.record.label;
  const detail = error ? "unreadable" : !sorting ? folder : disputed ? `${doc.label}, predicted ${doc.record.label}` : doc.label;
  // The score of the class that is shown, which need not be the predicted one.
  const confidence = sorting && !error ? (classes.includes(doc.label) ? doc.record.scores[doc.label] : 0) : doc.confidence;
  const doubts = error || doc.checked ? "" : reasonCodes(doc).join(", ");
  return { confidence, notes: [doubts, detail, doc.corrected && "corrected", doc.checked && "checked"] };
}

// The least confident first.
function fieldOrder(doc) {
  const { fields: found, absent } = doc.record;
  const least = fields.map((field) =>
    leastConfidence(found[field.name], absent[field.name] ?? 0) - (reasonsFor(doc, field).length ? 2 : 0));
  return [...fields.keys()].sort((one, other) => least[one] - least[other]);
}

async function offerToForget() {
  const question = "This browser keeps your corrections and the values that you checked, where " +
    "other local pages may be able to read them. Download the labels first: forgetting cannot be undone.";
  const answer = await ask(question, ["Forget these documents", "Forget every report"]).catch(() => null);
  if (answer !== null) forget(answer === 1);
}

function loadChosen({ target }) {
  const files = [...target.files];
  target.value = ""; // so that the same file can be chosen again
  if (files.length) loadTables(files);
}

function setChecked(checked) {
  if (session.current.record.error) return;
  session.current.checked = checked;
  changed(session.current);
}

function accept() {
  setChecked(true);
  if (!step(1)) showStatus("that was the last in the list");
}

const OWN_KEYS = { d: download };
const OWN_BUTTONS = [
  ["download", "click", download],
  ["forget", "click", offerToForget],
  ["load", "click", () => byId("table").click()],
  ["show-matrix", "click", showMatrix],
  ["table", "change", loadChosen],
];

function start() {
  readable.forEach(restore);
  watchStorage();
  buildList();
  restoreView(() => openDocument(ranked.find(FILTERS["Not checked"]) ?? ranked[0]));
}
