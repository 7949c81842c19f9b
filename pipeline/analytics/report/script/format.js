// Numbers and dates in words.
const NUMBERS = new Intl.NumberFormat("en");
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const number = (value) => NUMBERS.format(value);
const plural = (count, noun) => (count === 1 ? noun : `${noun}s`);
const counted = (count, noun) => `${number(count)} ${plural(count, noun)}`;
const percent = (part, whole = 1) => `${(100 * part) / (whole || 1)}%`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const signed = (score) => (score > 0 ? "+" : score < 0 ? "−" : "") + Math.abs(score).toFixed(2);

// A day is written as 2026-03-09 throughout, and is in UTC.
const monthName = (day) => MONTHS[day.slice(5, 7) - 1];
const dayAndMonth = (day) => `${Number(day.slice(8))} ${monthName(day)}`;
const dayName = (day) => `${dayAndMonth(day)} ${day.slice(0, 4)}`;

function rangeName(from, to) {
  if (from && to) return from === to ? dayName(from) : `${dayName(from)} to ${dayName(to)}`;
  return from ? `from ${dayName(from)}` : `to ${dayName(to)}`;
}
