// Choosing a document's class, or naming a new one.

function setLabel(doc, label) {
  doc.label = label;
  for (const radio of panel.querySelectorAll("[type=radio]")) radio.checked = radio.value === label;
  changed(doc, classPart);
}

const chooseClass = (index) => panel.querySelector(`[data-class="${index}"]`)?.click();

function classChooser(doc) {
  const { record } = doc;
  const offered = allClasses(doc);
  const scoreOf = (name) => (Object.hasOwn(record.scores, name) ? record.scores[name] : -1);
  const other = html("input", { type: "text", id: "other-class", placeholder: "Type a class", "aria-label": "Another class" });
  other.value = offered.includes(doc.label) ? "" : (doc.label ?? "");
  other.addEventListener("focus", () => other.select());
  // In `docgraph label` a class is saved as soon as it is set, so a suggestion must be chosen.
  const ifEmpty = about.labelling ? null : firstLabel(record);
  other.addEventListener("input", () => setLabel(doc, knownClass(doc, tidy(other.value)) || ifEmpty));
  const choices = [...offered].sort((one, another) => scoreOf(another) - scoreOf(one)).map((name) => {
    // Not a change: choosing the class that is suggested says something too.
    const click = () => {
      other.value = "";
      setLabel(doc, name);
    };
    const [index, score] = [offered.indexOf(name), scoreOf(name)];
    const notes = [name === record.label && "predicted", name === record.folder && "its folder", !classes.includes(name) && "new"];
    return html("label", { class: "choice", style: { "--share": percent(Math.max(score, 0)) } },
      html("input", { type: "radio", name: "class", value: name, "data-class": index, checked: name === doc.label, click }),
      html("kbd", {}, String(index + 1)),
      html("strong", {}, name),
      html("span", { class: "muted space" }, notes.filter(Boolean).join(", ")),
      score >= 0 && html("span", { class: `verdict${name === record.label && record.review ? " doubt" : ""}` }, percent(score)));
  });
  return html("section", { role: "radiogroup", "aria-label": "Class" }, html("h3", {}, "Class"), choices, other);
}
