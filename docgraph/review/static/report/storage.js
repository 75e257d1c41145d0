// The user's work, kept in the browser's local storage.
//
// A document has an entry of its own, named by its file's content, with a slot for each part:
// { items, checked, loaded }. A change writes only its own slot, so tabs leave each other's alone.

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
  if (!sorting) return parts.map((part) => part.slot);
  const alike = (slot) => {
    const theirs = slot.startsWith("[") ? JSON.parse(slot) : [];
    const shared = theirs.filter((name) => classes.includes(name)).length;
    return shared > Math.min(theirs.length, classes.length) / 2;
  };
  return [Object.keys(entry).find(alike) ?? JSON.stringify(classes)];
}

// A checked document is stored whole, or another model's predictions would pass as checked.
function store(doc, edited) {
  const entry = stored(doc);
  let overtaken = false;
  for (const [at, slot] of slotsIn(entry).entries()) {
    const [part, own] = [parts[at], parts[at].own(doc)];
    const untouched = !unstored.has(doc) && !edited.includes(part) && entry[slot];
    const { items, loaded } = untouched || { items: own, loaded: doc.loaded.includes(part) };
    overtaken ||= Boolean(untouched) && !part.same(items, own);
    if (doc.checked || untouched || loaded || !part.same(items, part.first(doc))) {
      entry[slot] = { items, checked: doc.checked, loaded };
    } else {
      delete entry[slot];
    }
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
  doc.loaded = parts.filter((_, at) => slots[at]?.loaded);
  for (const [at, part] of parts.entries()) part.take(doc, slots[at]?.items ?? part.first(doc));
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
