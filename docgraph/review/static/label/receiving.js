// Getting a document from the server: when it is opened, and when its labels or the model change.

let received = []; // the open document's pages
const pageAt = (index) => received[index];

function prepare(doc) {
  Object.assign(doc.record, { fields: {}, rows: {}, absent: {}, scores: {}, label: null });
  Object.assign(doc, { saved: new Map(), remarks: new Map(), first: new Map() });
  Object.assign(doc, { given: new Set(), dirty: new Set(), suggested: new Set() });
}

// Nothing of it can be changed until it is known to be up to date.
const showBare = (doc) => showDocument({ ...doc, record: { ...doc.record, shapes: [] }, rows: new Map() });

function bringUp(doc) {
  saveAll();
  doc.waiting = true;
  delete doc.record.error;
  showBare(doc);
  receive(doc);
}

function receive(doc) {
  return inTurn(doc, async () => {
    if (doc !== session.current) return;
    const answer = await call(`documents/${doc.number}`).catch((error) => ({ error: error.message, passing: true }));
    if (doc !== session.current || (answer.passing && !doc.waiting)) return;
    const isNew = doc.waiting;
    if (answer.error) {
      [doc.record.error, doc.waiting] = [answer.error, false];
      showRow(doc);
      return showBare(doc);
    }
    // The next look at the server's state finds that it is still behind.
    if (!isNew && isBusy()) return;
    [received, doc.waiting] = [answer.pages, false];
    const others = take(doc, answer);
    showSaved(doc);
    if (isNew) showDocument(doc);
    else if (others) showAfresh(doc);
  });
}

// Whether drawing the values anew would take something from under the user's hands.
const isBusy = () => Boolean(picked) || (isTyping() && (sorting || Boolean(session.target?.row)));

// Takes each part that nobody is working on here. Returns whether there was any.
function take(doc, { record, saved, round }) {
  const { fields: values, rows, absent, drafts, suggested, label, scores, ...rest } = record;
  const taken = parts.filter((part) => {
    const [known, now] = [doc.saved.get(part.name), saved[part.name]];
    if (doc.dirty.has(part) || !now) return false;
    return !known || !sameLabel(known, now) || (doc.round !== round && !now[1] && !isChanged(doc, part));
  });
  Object.assign(doc.record, rest);
  doc.round = round;
  for (const part of taken) {
    const { name, group } = part;
    const [labels, whole] = saved[name];
    doc.saved.set(name, saved[name]);
    doc.given[whole ? "add" : "delete"](part);
    doc.suggested[suggested.includes(name) && !whole ? "add" : "delete"](part);
    if (sorting) {
      Object.assign(doc.record, { label, scores });
      doc.label = labels[0]?.[0] ?? label;
      continue;
    }
    doc.record.absent[name] = Object.hasOwn(absent, name) ? absent[name] : undefined;
    if (group) {
      doc.record.rows[name] = rows[name];
      doc.first.set(group, firstRows(doc.record, group));
    } else {
      doc.record.fields[name] = values[name];
    }
    part.take(doc, part.first(doc));
    if (group) addDrafts(doc, group, drafts[name]);
  }
  return taken.length > 0;
}

// The rows that a person gave before the document was accepted, each in place of its suggestion.
function addDrafts(doc, group, drafts) {
  const [rows, labels] = [doc.rows.get(group), firstRows({ rows: { [group.name]: drafts } }, group)];
  const partners = pairRows(labels.map(({ texts }) => ({ texts })), doc.first.get(group));
  for (const [at, label] of labels.entries()) {
    const { items } = predictedRow(group, label);
    if (partners[at] === undefined) rows.push({ items });
    else rows[partners[at]].items = items;
  }
}

function showAfresh(doc) {
  const { spot, value, selectionStart, selectionEnd } = document.activeElement;
  const top = panel.scrollTop;
  doc.changedAt = performance.now();
  showAgain([doc]);
  panel.scrollTo(0, top);
  // Or what is being typed would be taken for the keys.
  if (!spot) return;
  const input = inputOf(spot.item);
  if (!input) return focusColumn(spot.column);
  // Focusing selects it all, so the next key would replace what has been typed so far.
  input.focus();
  input.value = input.parentElement.dataset.text = value;
  input.setSelectionRange(selectionStart, selectionEnd);
}
