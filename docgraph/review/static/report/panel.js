// The table beside the pages: a document's values or its class, ready to be corrected.

const panel = byId("panel");
const inputs = () => [...panel.querySelectorAll("textarea")];
const inputOf = (item) => inputs().find((input) => input.item === item);

function showPanel(doc) {
  if (doc.record.error) {
    const remark = html("p", { class: "muted" }, "This file gets no row in the labels.");
    panel.replaceChildren(html("section", {}, html("p", { class: "error" }, doc.record.error), remark));
  } else if (sorting) {
    panel.replaceChildren(summaryOf(doc), classChooser(doc));
  } else {
    const advice = "To correct a value, type over it, or drag over the right words on the page.";
    const sections = leastConfidentFirst(doc).map((column) => fieldSection(doc, column));
    panel.replaceChildren(summaryOf(doc), ...sections, html("p", { class: "advice muted" }, advice));
    inputs().forEach(fitHeight);
  }
  panel.scrollTo(0, 0);
}

function summaryOf({ record }) {
  return html("section", { id: "summary", class: record.review && "doubt" },
    html("strong", {}, record.review ? "To review" : "Needs no review"),
    html("ul", {}, record.reasons.map((reason) => html("li", {}, reason.message, " ", wayTo(reason)))));
}

function wayTo({ field, page }) {
  const column = fields.findIndex(({ name }) => name === field);
  if (column >= 0) return html("button", { class: "link", click: () => focusField(column) }, field);
  return page && html("button", { class: "link", click: () => sheetAt(page - 1).scrollIntoView() }, `page ${page}`);
}

const focusField = (column) => byId(`field-${column}`)?.querySelector("textarea").focus();
const reasonsFor = (doc, field) => doc.record.reasons.filter((reason) => reason.field === field.name);

function leastConfidentFirst(doc) {
  const least = fields.map((field) =>
    fieldConfidence(doc.record, field.name) - (reasonsFor(doc, field).length ? 2 : 0));
  return [...fields.keys()].sort((one, other) => least[one] - least[other]);
}

function setValues(doc, column, items) {
  doc.values[column] = items;
  byId(`field-${column}`).replaceWith(fieldSection(doc, column));
  inputs().forEach(fitHeight);
  changed(doc, column);
}

function fieldSection(doc, column) {
  const field = fields[column];
  const items = doc.values[column];
  if (!items.length) items.push({ text: "" });
  const put = (next, focused = 0) => {
    setValues(doc, column, next);
    inputOf(next.at(focused)).focus();
  };
  const button = (kind, label, click) =>
    html("button", { class: `link ${kind}`, "aria-label": `${label}: ${field.name}`, click }, label);
  const confidenceOf = (item) => item.found?.confidence ?? 2;
  const rows = [...items].sort((one, other) => confidenceOf(one) - confidenceOf(other));
  const state = fieldChanged(doc, column) ? "field changed" : "field";
  return html("section", { id: `field-${column}`, class: state, style: { "--colour": colourOf(column) } },
    html("div", { class: "heading" },
      html("span", { class: "tag" }, String(column + 1)),
      html("h3", {}, field.name),
      field.type !== "text" && html("span", { class: "muted" }, field.type),
      [...new Set(reasonsFor(doc, field).map(({ code }) => code))].map((code) =>
        html("span", { class: "verdict doubt" }, code)),
      html("span", { class: "space" }),
      button("undo", "Undo", () => put(predicted(doc.record, column))),
      button("add", "Add", () => put([...items, { text: "" }], -1))),
    rows.map((item) => valueRow(doc, column, item, () => put(items.filter((each) => each !== item)))));
}

function valueRow(doc, column, item, remove) {
  const field = fields[column];
  const { found } = item;
  const input = html("textarea", { rows: 1, spellcheck: "false", placeholder: "none", "aria-label": field.name });
  Object.assign(input, { item, value: item.text });
  const verdict = html("span");
  const showVerdict = () => {
    const absent = doc.record.absent[field.name];
    const empty = absent !== undefined && !textsOf(doc.values[column]).length;
    const ours = empty
      ? { confidence: absent, review: reasonsFor(doc, field).length > 0 }
      : !isAltered(item, column) && found;
    verdict.className = `verdict ${ours ? (ours.review ? "doubt" : "") : "yours"}`;
    verdict.textContent = ours ? percent(ours.confidence) : item.text || found ? "edited" : "";
    verdict.title = empty ? "The chance that the document has none" : ours?.review ? "Marked for review" : "";
  };
  showVerdict();
  input.addEventListener("input", () => {
    item.text = settle(field, input.value);
    byId(`field-${column}`).classList.toggle("changed", fieldChanged(doc, column));
    fitHeight(input);
    showVerdict();
    changed(doc, column);
  });
  input.addEventListener("focus", () => {
    reveal(item);
    redrawMarks();
  });
  input.addEventListener("blur", () => {
    // Show how a date or a number was understood.
    if (input.value !== item.text) input.value = item.text;
    queueMicrotask(redrawMarks);
  });
  const unread = found?.value === null;
  const printed = found && (unread || found.currency || tidy(found.text) !== found.value);
  return html("div", { class: "row" },
    input,
    verdict,
    html("button", { class: "link remove", tabindex: -1, "aria-label": `Remove from ${field.name}`, click: remove }, "×"),
    printed && html("p", { class: unread ? "printed error" : "printed muted" },
      unread ? `Not readable as ${field.type}: ` : "Printed as ", html("q", {}, found.text),
      found.currency && `, in ${found.currency}`));
}

function fitHeight(input) {
  input.style.height = "0";
  input.style.height = `${input.scrollHeight + 2}px`;
}

function setLabel(doc, label) {
  doc.label = label;
  for (const radio of panel.querySelectorAll("[type=radio]")) radio.checked = radio.value === label;
  changed(doc, 0);
}

function classChooser(doc) {
  const { record } = doc;
  const byScore = [...classes].sort((one, other) => record.scores[other] - record.scores[one]);
  const other = html("input", { type: "text", id: "other-class", placeholder: "Another class", "aria-label": "Another class" });
  other.value = classes.includes(doc.label) ? "" : doc.label;
  other.addEventListener("input", () => {
    setLabel(doc, knownClass(tidy(other.value)) || firstLabel(record));
  });
  const choices = byScore.map((name) => {
    const change = () => {
      other.value = "";
      setLabel(doc, name);
    };
    const notes = [name === record.label && "predicted", name === record.folder && "its folder"];
    return html("label", { class: "choice", style: { "--share": percent(record.scores[name]) } },
      html("input", { type: "radio", name: "class", value: name, checked: name === doc.label, change }),
      html("kbd", {}, String(classes.indexOf(name) + 1)),
      html("strong", {}, name),
      html("span", { class: "muted space" }, notes.filter(Boolean).join(", ")),
      html("span", { class: `verdict${name === record.label && record.review ? " doubt" : ""}` },
        percent(record.scores[name])));
  });
  return html("section", { role: "radiogroup", "aria-label": "Class" }, html("h3", {}, "Class"), choices, other);
}
