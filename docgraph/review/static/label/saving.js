// Saving each change into the label table.
//
// Beside what a report's document has, one here has the labels that the table is known to hold
// (`saved`), the parts that were labelled when they were received (`given`), those that have
// changed since the last save (`dirty`), and the texts that the server has read (`remarks`).

const TYPING_PAUSE = 250; // milliseconds
const CONFLICT = 409;
const unsaved = new Map(); // documents, each with why its save failed, if it did

// The server reads dates and numbers, when it saves them.
const settle = (field, typed) => tidy(typed);
const settleValue = (field, found) => found.label;
const textKey = (field, text) => `${columns.indexOf(field)} ${text}`;
const typeRemark = (field, text) => session.current.remarks.get(textKey(field, text)) ?? "";

const isSuggestion = (item, field) =>
  Boolean(item.found) && !item.found.saved && !item.yours && item.text === settleValue(field, item.found);
const cellsOf = (part) => part.group?.cells ?? [fields[parts.indexOf(part)]];

// What a person has given or checked, as rows of items. It is `whole` if that is all there is.
function checkedIn(doc, part) {
  if (sorting) return { rows: doc.checked ? [[{ text: doc.label }]] : [], whole: doc.checked };
  const all = part.group
    ? doc.rows.get(part.group).filter(isKept).map((row) => row.items)
    : doc.values[parts.indexOf(part)].filter((item) => item.text).map((item) => [item]);
  if (doc.checked || doc.given.has(part)) return { rows: all, whole: true };
  const rows = all.filter((row) => row.some((item, at) =>
    (item.text ? !isSuggestion(item, cellsOf(part)[at]) : Boolean(item.found))));
  // Whether a group has more rows is not known until its document is accepted.
  return { rows, whole: !part.group && rows.length === all.length && (all.length > 0 || isChanged(doc, part)) };
}

function entryOf(doc, field, item) {
  const isKnown = item.text === item.found?.label || doc.remarks.has(textKey(field, item.text));
  const fresh = !sorting && Boolean(item.text) && !isKnown;
  return { text: item.text, fresh, place: fresh ? item.places?.[0] : undefined };
}

const sameLabel = ([rows, whole], [others, complete]) =>
  whole === complete && sameRows(...[rows, others].map((each) => each.map((texts) => ({ texts }))));

// How many of the suggestions were right, and how many there were or should have been.
function tallyOf(doc) {
  const counts = [...doc.suggested].map((part) => {
    const [own, first] = [part.own(doc), part.first(doc)].map((labels) =>
      labels.map(({ text, texts }) => (texts ?? [text]).join("\n")));
    const [most, left] = [Math.max(own.length, first.length), [...first]];
    return [own.filter((each) => left.includes(each) && left.splice(left.indexOf(each), 1)).length, most];
  });
  return [0, 1].map((at) => counts.reduce((sum, count) => sum + count[at], 0));
}

function store(doc, edited) {
  if (sorting && edited.length) byId("checked").checked = doc.checked = Boolean(doc.label);
  for (const part of edited) doc.dirty.add(part);
  unsaved.set(doc, unsaved.get(doc));
  clearTimeout(doc.pause);
  if (isTyping()) doc.pause = setTimeout(() => save(doc), TYPING_PAUSE);
  else save(doc);
}

const isTyping = () => document.activeElement.matches("textarea, [type=text]");

// Resolves to whether the table now holds all that the document has.
function save(doc) {
  clearTimeout(doc.pause);
  return inTurn(doc, async () => {
    const sent = [...doc.dirty];
    doc.dirty.clear();
    try {
      await send(doc, sent);
      if (doc.dirty.size) unsaved.set(doc, null);
      else unsaved.delete(doc);
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.status === CONFLICT) giveWay(doc, sent, error);
      else for (const part of sent) doc.dirty.add(part);
      if (doc.dirty.size) unsaved.set(doc, error.message);
      else unsaved.delete(doc);
      return false;
    } finally {
      showSaving();
    }
  });
}

async function send(doc, sent) {
  const [changes, items] = [new Map(), new Map()];
  for (const part of sent) {
    const { rows, whole } = checkedIn(doc, part);
    const entries = rows.map((row) => row.map((item, at) => entryOf(doc, cellsOf(part)[at], item)));
    const known = doc.saved.get(part.name);
    if (!known || sameLabel([entries.map((row) => row.map(({ text }) => text)), whole], known)) continue;
    changes.set(part.name, { rows: entries, whole, known });
    items.set(part, rows);
  }
  const tally = doc.checked ? tallyOf(doc) : null;
  if (!changes.size && String(tally) === String(doc.tally ?? null)) return;
  const answer = await call(`documents/${doc.number}`, { changes: Object.fromEntries(changes), tally });
  doc.tally = tally;
  for (const [part, rows] of items) {
    doc.saved.set(part.name, answer.saved[part.name]);
    for (const [row, entries] of changes.get(part.name).rows.entries()) {
      for (const [at, { text, fresh }] of entries.entries()) {
        if (fresh) takeSettled(doc, cellsOf(part)[at], rows[row][at], text, answer.settled[part.name][row][at]);
      }
    }
  }
  if (!doc.dirty.size) showSaved(doc);
}

function takeSettled(doc, field, item, typed, [text, remark]) {
  doc.remarks.set(textKey(field, text), remark);
  if (item.text !== typed) return; // More has been typed since.
  Object.assign(item, { text, yours: true });
  const input = inputOf(item);
  input?.showSettled();
  input?.edited();
}

function showSaved(doc) {
  const labels = [...doc.saved.values()];
  doc.begun = labels.some(([rows, whole]) => whole || rows.length);
  doc.checked = labels.length > 0 && labels.every(([, whole]) => whole);
  showRow(doc);
  if (doc !== session.current) return;
  byId("checked").checked = doc.checked;
  byId("summary")?.replaceWith(summaryOf(doc));
}

// What came first stays. This tab's change is dropped, and said to be.
function giveWay(doc, sent, error) {
  for (const part of sent) {
    doc.saved.delete(part.name);
    doc.dirty.delete(part);
  }
  receive(doc);
  tell([`Your last change to ${doc.record.file} was not saved. ${error.message}`, "The page now shows what the table holds."]);
}

function showSaving() {
  const failed = [...unsaved].filter(([, cause]) => cause);
  const lines = failed.map(([doc, cause]) => `Not saved: ${doc.record.file}. ${cause}`);
  Object.assign(byId("not-stored"), { textContent: lines.join("\n"), hidden: !lines.length });
  session.unsaved = unsaved.size > 0;
  showStatus(failed.length ? "not saved" : session.unsaved ? NOT_SAVED : `saved in ${about.table}`, failed.length > 0);
}

const saveAll = () => Promise.all([...unsaved.keys()].map(save));

addEventListener("beforeunload", saveAll);
addEventListener("visibilitychange", saveAll);
addEventListener("focusout", () => setTimeout(saveAll));
