const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes, so a document's text is never markup.
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") {
      // The content security policy allows no style attribute, but does allow this.
      for (const [key, setting] of Object.entries(value)) element.style.setProperty(key, setting);
    } else if (typeof value === "function") {
      element.addEventListener(name, value);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const tidy = (text) => text.normalize("NFC").replace(/\s+/g, " ").trim();

// Rounded down, so that nothing doubtful shows as 100%. What a person gave has no chance to show.
const percent = (share) => (share == null ? "" : `${Math.floor(share * 100 + 1e-9)}%`);

const pagesNamed = ([first, last]) => (first === last ? `page ${first}` : `pages ${first}–${last}`);
