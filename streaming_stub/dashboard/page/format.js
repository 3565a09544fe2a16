// Numbers and times as people read them.

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const rough = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });
const calendar = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

// In the largest of `units`, each a size and a name, that `value` fills.
function scaled(value, units) {
  const [size, name] = units.findLast(([least]) => value >= least) ?? units[0];
  return `${rough.format(value / size)}\u00a0${name}`;
}

export const count = (number) => whole.format(number);
export const approximate = (number) => rough.format(number);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const percent = (part, all) => `${rough.format(all > 0 ? 100 * part / all : 0)}%`;
export const duration = (microseconds) => scaled(microseconds, [[1, 'µs'], [1e3, 'ms'], [1e6, 's']]);
export const bitrate = (bits) => scaled(bits, [[1, 'bit/s'], [1e3, 'kbit/s'], [1e6, 'Mbit/s'], [1e9, 'Gbit/s']]);
export const address = (ip, port) => (ip.includes(':') ? `[${ip}]:${port}` : `${ip}:${port}`);
export const shortId = (id) => id.slice(0, 8);

// The time alone, if it is today's.
export function moment(when) {
  const date = new Date(when);
  return (date.toDateString() === new Date().toDateString() ? clock : calendar).format(date);
}

export function age(sinceMs) {
  const seconds = Math.max(0, (Date.now() - sinceMs) / 1000);
  const [size, name] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([least]) => seconds >= least) ?? [1, 's'];
  return `${Math.floor(seconds / size)}\u00a0${name}`;
}
