// The apostrophe that keeps a spreadsheet from running a CSV cell as a formula.

const guarded = (text) => text.replace(new RegExp(`^(?=${rules.formula_start})`), "'");
const unguarded = (cell) => cell.replace(new RegExp(`^'(?=${rules.formula_start})`), "");
