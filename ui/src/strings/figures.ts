// Figures that both languages write alike.

import type { Meter } from '../backend';

export const number = (value: number) => value.toLocaleString('en');
export const tenths = (value: number) => String(Math.round(value * 10) / 10);

export function compact(value: number): string {
  if (value < 1000) return String(value);
  return value < 999_950 ? `${tenths(value / 1e3)}k` : `${tenths(value / 1e6)}M`;
}

/** For 1,000 bytes and more. */
export function manyBytes(value: number): string {
  if (value < 999_950) return `${tenths(value / 1e3)} KB`;
  return value < 999_950_000 ? `${tenths(value / 1e6)} MB` : `${tenths(value / 1e9)} GB`;
}

export const cachedShare = ({ cached, input }: Meter) => (input > 0 ? [`${Math.round((100 * cached) / input)}%`] : []);

export const price = ({ dollars }: Meter) =>
  dollars === null ? [] : [dollars > 0 && dollars < 0.005 ? '<$0.01' : `$${dollars.toFixed(2)}`];

export const clock = (locale: string) => ({
  time: (at: number) => new Date(at).toLocaleTimeString(locale, { hourCycle: 'h23' }),
  moment: (at: number) => new Date(at).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'short' }),
  day: (date: Date) => date.toLocaleDateString(locale, { dateStyle: 'medium' }),
});
