// The box in which a field's value or a row's cell is corrected.

const inputsIn = (element) => [...element.querySelectorAll("textarea")];
const inputOf = (item) => inputsIn(document).find((input) => input.spot.item === item);

const isAltered = (item, column) =>
  Boolean(item.found) && item.text !== settleValue(columns[column], item.found);

function remarkOn({ item, column }) {
  const field = columns[column];
  if (!item.found || isAltered(item, column)) return item.text && typeRemark(field, item.text);
  return item.found.value === null ? `${item.text} is not readable as ${field.type}.` : (item.found.remark ?? "");
}

// `chosen` says that the user went there, so that words from the page are meant for it.
function aimAt(spot, chosen = true) {
  session.target = spot && { ...spot, chosen };
  document.querySelector("textarea.target")?.classList.remove("target");
  if (spot) inputOf(spot.item)?.classList.add("target");
  redrawMarks();
}

function editorOf(spot, attributes, edited) {
  const { item, column } = spot;
  const input = html("textarea", { rows: 1, spellcheck: "false", dir: "auto", ...attributes });
  // The style sheet sizes the box by an unseen copy of its text.
  const box = html("div", { class: "editor", "data-text": item.text }, input);
  let inOtherWindow = false;
  // Show how a date or a number was understood.
  const showSettled = () => {
    if (document.activeElement !== input && input.value !== item.text) input.value = box.dataset.text = item.text;
  };
  Object.assign(input, { spot, value: item.text, showSettled, edited });
  input.classList.toggle("target", session.target?.item === item);
  return fill(box, {
    input() {
      item.text = settle(columns[column], input.value);
      box.dataset.text = input.value;
      if (picked) dropPicked();
      edited();
    },
    pointerdown: () => document.activeElement === input && aimAt(spot),
    focusin() {
      if (inOtherWindow) return;
      input.select(); // so that typing replaces the value
      aimAt(spot);
      reveal(spot);
      if (picked) offerPicked();
    },
    focusout() {
      inOtherWindow = document.activeElement === input;
      showSettled();
    },
  }, []);
}

const linkButton = (label, name, click, attributes = {}) =>
  html("button", { class: "link", "aria-label": name, click, ...attributes }, label);

const reasonsFor = (doc, { name }) => doc.record.reasons.filter((reason) => reason.field === name);

const reasonBadges = (doc, subject) =>
  [...new Set(reasonsFor(doc, subject).map(({ code }) => code))].map((code) =>
    html("span", { class: "verdict doubt" }, code));

const tagOf = (column, attributes = {}) =>
  html("span", { class: "tag", style: { "--colour": colourOf(column) }, ...attributes }, String(column + 1));
