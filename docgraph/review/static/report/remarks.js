// Slips in a typed value. `fit` reads more forms than these rules know, so they only remark.
// tests/web/test_notation.py holds them to Python's readers.

const WHOLE_NUMBER = /^(\d+|\d{1,3}(?:([.,'’ ])(?:\d{2,3}\2)*\d{3}))( ?[.,€] ?\d+)?$/;
const amountWords = new Set(rules.amount_words.split(" "));

function looksLikeAmount(text) {
  if (/\p{sc=Han}/u.test(text)) return true;
  const [, before, number = "", after] = /^(\D*)(\d.*\d|\d)?(\D*)$/.exec(text);
  const words = `${before} ${after}`.match(/[\p{L}\p{M}]+|[^\p{Sc}\s()+\-−–.,:/=△▲]/gu) ?? [];
  return words.every((word) => amountWords.has(word)) && (number ? WHOLE_NUMBER.test(number) : words.length > 1);
}

function looksLikeDate(text, months) {
  const numbers = text.match(/\d+/g) ?? [];
  if (/\p{L}/u.test(text)) return /\p{sc=Han}/u.test(text) || numbers.length > (months ? 0 : 1);
  // Any other order of a real date has been settled into this one.
  const [year, month, day = months && "1"] = numbers;
  if (months && numbers.length === 2 && month.length === 4) return Boolean(isoDate(month, year, day));
  return year?.length === 4 && Boolean(isoDate(year, month, day));
}

// What is odd about a settled text as a value of this field, or "".
function typeRemark(field, settled) {
  if (field.type === "text") return "";
  const text = settled.normalize("NFKC").toLowerCase();
  if (hasLetterForDigit(text)) return `${settled} has a letter among its digits.`;
  if (field.type === "amount") return looksLikeAmount(text) ? "" : `${settled} does not look like an amount.`;
  if (field.type === "date") return looksLikeDate(text, field.months) ? "" : `${settled} does not look like a date.`;
  return /\p{L}/u.test(text) ? "" : `${settled} has no unit, such as days or years.`;
}
