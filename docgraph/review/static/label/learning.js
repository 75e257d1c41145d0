// Following the server: the labels of other tabs, and how learning goes.

const BETWEEN_LOOKS = 1000; // milliseconds
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const namesIn = (state) => JSON.stringify([
  state.class_column,
  state.fields.map(({ name }) => name),
  state.groups.map(({ name, cells }) => [name, cells.map((cell) => cell.name)]),
]);

async function follow() {
  const doc = session.current;
  try {
    takeState(await call(doc ? `state?open=${doc.number}` : "state"), doc);
    if ([...unsaved.values()].some(Boolean)) await saveAll();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showProblem(error.message);
  } finally {
    setTimeout(follow, BETWEEN_LOOKS);
  }
}

function takeState(state, open) {
  if (namesIn(state) !== namesIn(about)) {
    if (!unsaved.size && !isTyping() && !document.querySelector("#message[open]")) location.reload();
    return;
  }
  const typed = [...state.fields, ...state.groups.flatMap(({ cells }) => cells)];
  for (const [at, column] of columns.entries()) Object.assign(column, typed[at]);
  // A class keeps its key for as long as the page is open.
  const known = [...new Set([...classes.filter((name) => state.classes.includes(name)), ...state.classes])];
  const otherClasses = String(known) !== String(classes) && !isTyping();
  if (otherClasses) classes.splice(0, classes.length, ...known);
  if (otherClasses && session.current) showPanel(session.current);
  takeListing(state.documents);
  about.table = state.table;
  showLearning(state);
  showProblem(state.problem);
  if (!open || open !== session.current || open.waiting || open.record.error || unsaved.has(open)) return;
  const differs = ({ name }) => !open.saved.has(name) || !sameLabel(open.saved.get(name), state.saved[name]);
  if ((open.round !== state.round || parts.some(differs)) && !isBusy()) receive(open);
}

function takeListing(listing) {
  let any = false;
  for (const doc of documents) {
    const entry = listing[doc.number] ?? {};
    const text = JSON.stringify(entry);
    if (text === (doc.listed ?? "{}") || unsaved.has(doc)) continue;
    doc.confidence = typeof entry.confidence === "number" ? entry.confidence : Infinity;
    // The open one is followed more closely.
    if (doc !== session.current) {
      Object.assign(doc, { listed: text, checked: Boolean(entry.checked), begun: entry.begun, label: entry.label ?? null });
      doc.record.error = entry.error;
      // Its values may be older than this, so they are all taken anew when it is opened.
      if (sorting) doc.saved.clear();
      any = true;
    }
    if (doc.row) showRow(doc);
  }
  if (any && session.current) showSaving();
}

function showLearning({ suggests, learned, learning, tally: [count, right, of] }) {
  const least = sorting ? "two classes have two documents each" : "three documents are checked";
  const lines = [
    count && html("strong", {}, `${right} of the last ${plural(of, "suggestion")} right`),
    html("span", { class: "muted" }, [
      learned && `Has learned ${plural(learned, "document")}.`,
      learning && `Learning from ${learning}…`,
      !learned && !learning && `${suggests ? "Learning begins" : "Suggestions follow"} once ${least}.`,
    ].filter(Boolean).join(" ")),
  ].filter(Boolean);
  const text = lines.map((line) => line.textContent).join("");
  if (text !== byId("learning").textContent) byId("learning").replaceChildren(...lines);
}

function showProblem(text) {
  if (byId("problem").textContent !== (text ?? "")) byId("problem").textContent = text;
  byId("problem").hidden = !text;
}
