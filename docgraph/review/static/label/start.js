// Where this page differs from a report: what accepting does, and which document comes next.

const ADVICE = "Click a word on the page, or drag over several, and say what it is. Or type it here.";
const [YOURS, NOT_SAVED] = ["yours", "saving…"];
// Values that came this many milliseconds ago have not been seen.
const TIME_TO_SEE = 700;
let accepting = false;

const fieldOrder = () => [...fields.keys()];
// Left in the value, the next key would be typed over it.
const afterGiving = () => viewer.focus();

function summaryOf(doc) {
  if (doc.checked) return summaryWith("Checked", "", []);
  const title = doc.suggested.size ? "Suggested: check, correct and accept" : "Not checked yet";
  return summaryWith(title, doc.suggested.size ? "doubt" : "plain", doc.record.reasons);
}

function listingOf(doc, folder) {
  const label = doc.label && (doc.checked ? doc.label : `${doc.label}?`);
  const notes = doc.record.error ? ["unreadable"] : [folder, label, doc.begun && !doc.checked && "begun"];
  return { confidence: doc.confidence, notes };
}

// Resolves to whether it was saved.
async function setChecked(checked) {
  const doc = session.current;
  byId("checked").checked = Boolean(doc?.checked);
  if (!doc || doc.waiting || doc.record.error || !parts.length) return false;
  const hindrance = checked && (sorting && !doc.label
    ? "choose a class first"
    : performance.now() - (doc.changedAt ?? -Infinity) < TIME_TO_SEE && "the values have just changed: look again");
  if (hindrance) {
    showStatus(hindrance, true);
    return false;
  }
  if (!checked) {
    const question = `Take the labels of ${doc.record.file} out of the table?`;
    if ((await ask(question, ["Take them out"]).catch(() => null)) === null) return false;
    forgetLabels(doc);
  }
  const before = doc.checked;
  doc.checked = checked;
  for (const part of parts) doc.dirty.add(part);
  unsaved.set(doc, null);
  const saved = await save(doc);
  // A save that failed is tried again. Checked once more, an emptied document would lack every value.
  if (!saved && checked) doc.checked = before;
  if (!checked) doc.round = null; // so that its suggestions are taken again
  if (saved && !checked) receive(doc);
  return saved;
}

function forgetLabels(doc) {
  doc.given.clear();
  Object.assign(doc.record, { fields: {}, rows: {} });
  for (const group of groups) doc.first.set(group, []);
  for (const part of parts) part.take(doc, part.first(doc));
  showAgain([doc]);
}

async function accept() {
  const doc = session.current;
  if (accepting || !doc) return;
  accepting = true;
  try {
    if ((doc.record.error || (await setChecked(true))) && doc === session.current) await goOn();
  } finally {
    accepting = false;
  }
}

// Through the list, if the user has narrowed it.
async function goOn() {
  const doc = session.current;
  if (doc && (byId("search").value.trim() || byId("filter").value !== "All") && step(1)) return;
  const { number } = await call("next", {}).catch(() => ({}));
  if (doc !== session.current) return;
  if (number != null) openDocument(documents[number]);
  else if (!doc) openDocument(documents[0]);
  if (number === null) showStatus("every document is checked");
}

const showNaming = () => byId("naming").showModal();

const OWN_KEYS = { n: goOn };
const OWN_BUTTONS = [
  ["add-names", "click", addNames],
  ["show-naming", "click", showNaming],
  ["skip", "click", goOn],
];

function start() {
  documents.forEach(prepare);
  takeState(about);
  buildList();
  restoreView(goOn);
  if (!parts.length) showNaming();
  setTimeout(follow, BETWEEN_LOOKS);
}
