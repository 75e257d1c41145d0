// Naming fields, groups of rows or classes.

const namesTyped = (id) => (byId(id)?.value ?? "").split(/[,，、]/).map(tidy).filter(Boolean);
const namesClasses = () => namesTyped("new-classes").length > 0 || Boolean(byId("from-folders")?.checked);
const namesValues = () => ["new-fields", "new-group", "new-cells"].some((id) => namesTyped(id).length);

async function addNames() {
  const [group, cells] = [tidy(byId("new-group")?.value ?? ""), namesTyped("new-cells")];
  const names = namesClasses()
    ? { classes: namesTyped("new-classes"), from_folders: Boolean(byId("from-folders")?.checked) }
    : { fields: namesTyped("new-fields"), group: group || (cells.length ? (groups[0]?.name ?? "lines") : ""), cells };
  try {
    if (!namesClasses() && !namesValues()) throw new Refusal(0, "Type a name first.");
    await saveAll();
    await call("names", names);
    location.reload();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    byId("naming-error").textContent = error.message;
  }
}

fill(byId("naming"), {
  // One table holds values or classes, and not both.
  input() {
    if (!byId("of-values") || !byId("of-classes")) return;
    [byId("of-values").disabled, byId("of-classes").disabled] = [namesClasses(), namesValues()];
  },
  keydown(event) {
    if (event.key === "Enter" && event.target.matches("input") && !event.isComposing && !event.repeat) addNames();
  },
}, []);
