// The table beside the pages: a document's values or its class, ready to be corrected.

const panel = byId("panel");

function showPanel(doc) {
  if (doc.record.error) {
    const remark = html("p", { class: "muted" }, "This file gets no row in the labels.");
    panel.replaceChildren(html("section", {}, html("p", { class: "error" }, doc.record.error), remark));
  } else if (doc.waiting) {
    panel.replaceChildren(summaryWith("Reading…", "plain", []));
  } else if (about.cuts) {
    panel.replaceChildren(...cutSections(doc));
  } else if (sorting) {
    panel.replaceChildren(summaryOf(doc), classChooser(doc));
  } else {
    const sections = fieldOrder(doc).map((column) => fieldSection(doc, column));
    panel.replaceChildren(summaryOf(doc), ...sections, html("p", { class: "advice muted" }, ADVICE));
  }
  panel.scrollTo(0, 0);
}

const summaryWith = (title, kind, reasons) =>
  html("section", { id: "summary", class: kind },
    html("strong", {}, title),
    html("ul", {}, reasons.map((reason) => html("li", {}, reason.message, " ", wayTo(reason)))));

function wayTo({ field, row, page }) {
  const column = fields.findIndex(({ name }) => name === field);
  const group = groups.find(({ name }) => name === field);
  if (column >= 0) return linkButton(field, null, () => focusColumn(column));
  if (group) return linkButton(row ? `${field}, row ${row}` : field, null, () => focusNumbered(group, row));
  return page && linkButton(`page ${page}`, null, () => sheetAt(page - 1).scrollIntoView());
}

function focusColumn(column) {
  const group = groups.find(({ cells }) => cells.includes(columns[column]));
  if (!group) return byId(`field-${column}`)?.querySelector("textarea").focus();
  const row = session.target?.group === group ? session.target.row : session.current.rows.get(group)?.[0];
  focusCell(group, row, group.cells.indexOf(columns[column]));
}

function setValues(column, items, focused = items[0]) {
  const doc = session.current;
  doc.values[column] = items;
  byId(`field-${column}`).replaceWith(fieldSection(doc, column));
  changed(doc, parts[column]);
  inputOf(focused ?? items[0]).focus();
}

function addValue(column, item = { text: "" }) {
  setValues(column, [...session.current.values[column].filter((each) => each.text), item], item);
}

function removeValue({ item, column }) {
  setValues(column, session.current.values[column].filter((each) => each !== item));
}

function fieldSection(doc, column) {
  const [field, items] = [fields[column], doc.values[column]];
  if (!items.length) items.push({ text: "" });
  const undoField = () => {
    undo(doc, parts[column]);
    setValues(column, doc.values[column]);
  };
  const confidenceOf = (item) => item.found?.confidence ?? 2;
  const rows = [...items].sort((one, other) => confidenceOf(one) - confidenceOf(other));
  const state = isChanged(doc, parts[column]) ? "field changed" : "field";
  return html("section", { id: `field-${column}`, class: state, style: { "--colour": colourOf(column) } },
    html("div", { class: "heading" },
      tagOf(column),
      html("h3", {}, field.name),
      field.type !== "text" && html("span", { class: "muted" }, field.type),
      reasonBadges(doc, field),
      html("span", { class: "space" }),
      linkButton("Undo", `Undo: ${field.name}`, undoField, { class: "link undo" }),
      linkButton("Add", `Add: ${field.name}`, () => addValue(column))),
    rows.map((item) => valueRow(doc, { item, column })));
}

function valueRow(doc, spot) {
  const { item, column } = spot;
  const [field, { found }] = [fields[column], item];
  const [verdict, remark] = [html("span"), html("p", { class: "remark error" })];
  const showVerdict = () => {
    const absent = doc.record.absent[field.name];
    const empty = absent !== undefined && !textsOf(doc.values[column]).length;
    const ours = empty
      ? { confidence: absent, review: reasonsFor(doc, field).length > 0 }
      : !isAltered(item, column) && found;
    verdict.className = `verdict ${ours ? (ours.review ? "doubt" : "") : "yours"}`;
    verdict.textContent = ours ? percent(ours.confidence) : item.text || found ? YOURS : "";
    verdict.title = empty ? "The chance that the document has none" : ours?.review ? "Marked for review" : "";
    remark.textContent = remarkOn(spot);
  };
  showVerdict();
  const editor = editorOf(spot, { placeholder: "none", "aria-label": field.name }, () => {
    byId(`field-${column}`).classList.toggle("changed", isChanged(doc, parts[column]));
    showVerdict();
    changed(doc, parts[column]);
  });
  const printed = found?.value && (found.currency || tidy(found.text) !== found.value);
  return html("div", { class: "row" },
    editor,
    verdict,
    linkButton("×", `Remove from ${field.name}`, () => removeValue(spot), { class: "link remove", tabindex: -1 }),
    remark,
    printed && html("p", { class: "printed muted" },
      "Printed as ", html("q", {}, found.text), found.currency && `, in ${found.currency}`));
}
