// The user's work, kept in the browser's local storage.
//
// A document has an entry of its own, named by its file's content, with a slot for each field:
// { items, checked }. A change writes only its own slot, so tabs leave each other's work alone.

const PREFIX = "docgraph.work.1.";
const keyOf = (doc) => PREFIX + doc.record.digest;
const unstored = new Set(); // documents whose last change the browser refused

const copies = new Map(); // the documents of each entry, as a file may be there twice
for (const doc of readable) copies.set(keyOf(doc), [...(copies.get(keyOf(doc)) ?? []), doc]);

function stored(doc) {
  try {
    return JSON.parse(localStorage.getItem(keyOf(doc))) ?? {};
  } catch {
    return {}; // `watchStorage` and `store` say so
  }
}

// A class holds for a model with mostly the same classes, and not for one that sorts by others.
function slotsIn(entry) {
  if (!sorting) return fields.map((field) => `field ${field.name}`);
  const alike = (slot) => {
    const theirs = slot.startsWith("[") ? JSON.parse(slot) : [];
    const shared = theirs.filter((name) => classes.includes(name)).length;
    return shared > Math.min(theirs.length, classes.length) / 2;
  };
  return [Object.keys(entry).find(alike) ?? JSON.stringify(classes)];
}

function itemsToStore(doc, column) {
  if (sorting) return [{ text: doc.label }];
  return doc.values[column].filter((item) => item.text).map((item) => {
    return { text: item.text, places: placesOf(item).map(({ page, boxes }) => ({ page, boxes })) };
  });
}

// A checked document is stored whole, or another model's predictions would pass as checked.
function store(doc, edited) {
  const entry = stored(doc);
  const all = unstored.has(doc);
  let overtaken = false;
  for (const [column, slot] of slotsIn(entry).entries()) {
    const own = itemsToStore(doc, column);
    const items = all || edited.includes(column) ? own : (entry[slot]?.items ?? own);
    const first = sorting ? [{ text: firstLabel(doc.record) }] : predicted(doc.record, column);
    const untouched = entry[slot] && !all && !edited.includes(column);
    overtaken ||= !sameTexts(items, own);
    if (doc.checked || untouched || !sameTexts(items, first)) entry[slot] = { items, checked: doc.checked };
    else delete entry[slot];
  }
  try {
    if (Object.keys(entry).length) localStorage.setItem(keyOf(doc), JSON.stringify(entry));
    else localStorage.removeItem(keyOf(doc));
    unstored.delete(doc);
    refresh(copies.get(keyOf(doc)).filter((each) => each !== doc || overtaken));
  } catch {
    unstored.add(doc);
  }
  byId("not-stored").hidden = !unstored.size;
}

function restore(doc) {
  const entry = stored(doc);
  const slots = slotsIn(entry).map((slot) => entry[slot]);
  doc.checked = slots.every((slot) => slot?.checked);
  if (sorting) doc.label = slots[0]?.items[0].text ?? firstLabel(doc.record);
  doc.values = fields.map((_, column) =>
    (slots[column] ? withPredictions(doc, column, slots[column].items) : predicted(doc.record, column)));
  doc.corrected = isCorrected(doc);
}

function refresh(docs) {
  const current = docs.filter((doc) => !unstored.has(doc));
  current.forEach(restore);
  showAgain(current);
}

function forget(everyReport) {
  try {
    const keys = everyReport ? Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)) : copies.keys();
    for (const key of keys) localStorage.removeItem(key);
  } catch {
    // Where storage is forbidden, there is only this tab's work to forget.
  }
  unstored.clear();
  session.unsaved = false;
  refresh(readable);
}

function watchStorage() {
  // Another tab's change. It has no key when all storage was cleared.
  addEventListener("storage", ({ key }) => refresh(key === null ? readable : (copies.get(key) ?? [])));
  try {
    localStorage.setItem(PREFIX, "");
    localStorage.removeItem(PREFIX);
  } catch {
    byId("not-stored").hidden = false;
  }
}
