// Only the browser knows by which address the server is reached.
byId("address").textContent = new URL("predict", location.href).href;

// A line for each value, cell or key: more would bury the form, and fewer would hide it.
function laidOut(data, indent = "") {
  if (data === null || typeof data !== "object" || typeof data.text === "string") {
    return JSON.stringify(data, null, 1).replace(/\n */g, " ").replace(/(?<=\[) | (?=\])/g, "");
  }
  if (Array.isArray(data)) return `[${data.map((each) => laidOut(each, indent)).join(", ")}]`;
  const lines = Object.entries(data).map(([key, each]) => `\n${indent}  ${JSON.stringify(key)}: ${laidOut(each, `${indent}  `)}`);
  return lines.length ? `{${lines.join(",")}\n${indent}}` : "{}";
}

byId("answer").textContent = laidOut(JSON.parse(byId("answer").textContent));
