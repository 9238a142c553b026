export function toCents(text) {
  return Math.floor(Number(text) * 100);
}

export function formatCents(cents) {
  return (cents / 100).toFixed(2);
}

export function percentOf(cents, percent) {
  return Math.round((cents * percent) / 100);
}

export function splitEvenly(cents, parts) {
  const share = Math.floor(cents / parts);
  return Array.from({ length: parts }, (_, index) => share + (index < cents % parts ? 1 : 0));
}
