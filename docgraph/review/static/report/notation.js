// `fit` learns a table's day order and decimal mark from the table, so a value is safe only in a
// form that every notation reads alike. What can be read in two ways is read here as the field's
// pages write it, by the rules of fields/values/dates.py and fields/values/numerals.py. There is no
// Python to ask when a user types, so tests/web/test_notation.py puts the same cases to both.

const NUMERIC_DATE =
  /(?<![\d./:-])(?:(\d\d?) ?[-/.] ?(\d\d?) ?[-/.] ?(\d{4}|\d\d)|(\d\d?) (\d\d?) (\d{4}))(?!\d)|(?<!\d)(\d\d)(\d\d)(\d{4})(?!\d)/;
const TWO_WAY_NUMBER = /(?<![\d.,'’]|\d )([1-9]\d*) ?([.,]) ?(\d{3,})(?![.,'’]?\d)/;
const hasLetterForDigit = (text) => new RegExp(rules.letter_for_digit, "iu").test(text);

function isoDate(year, month, day) {
  const { first_two_digit_year: pivot, years: [earliest, end] } = rules;
  const full = year.length === 2 ? pivot + ((Number(year) + 100 - (pivot % 100)) % 100) : Number(year);
  const date = new Date(Date.UTC(full, month - 1, day));
  const real = date.getUTCMonth() === month - 1 && full >= earliest && full < end;
  return real ? date.toISOString().slice(0, 10) : null;
}

function settleDate(text, order) {
  const match = NUMERIC_DATE.exec(text.normalize("NFKC"));
  if (!match) return text;
  const [first, second, third] = match.slice(1).filter(Boolean);
  const readings = [isoDate(third, second, first), isoDate(third, first, second)];
  if (order !== "DMY") readings.reverse();
  if (match[7]) {
    readings.unshift(isoDate(first + second, third.slice(0, 2), third.slice(2)));
  } else if (order === "YMD" && first.length === 2 && third.length === 2) {
    readings.unshift(isoDate(first, second, third));
  }
  return readings.find(Boolean) ?? text;
}

function settleNumber(text, decimalMark) {
  const narrow = text.normalize("NFKC");
  if (!TWO_WAY_NUMBER.test(narrow)) return text;
  return narrow.replace(TWO_WAY_NUMBER, (all, whole, mark, rest) => {
    const long = whole.length > 3 || rest.length > 3;
    // With a fourth place, 1.2500 cannot be taken for 1250.
    if (mark === decimalMark || (mark === "." && long)) return `${whole}.${rest}${long ? "" : "0"}`;
    return rest.length === 3 ? whole + rest : all;
  });
}

// A text that was typed, or taken from the page.
function settle(field, typed) {
  const text = tidy(typed);
  if (field.type === "text" || hasLetterForDigit(text)) return text;
  if (field.type === "date") return settleDate(text, field.date_order);
  return settleNumber(text, field.decimal_mark);
}

// A prediction. Its value has a decimal point, whatever its pages have.
function settleValue(field, found) {
  if (found.value === null) return settle(field, found.text);
  return settle({ ...field, decimal_mark: "." }, found.value);
}
