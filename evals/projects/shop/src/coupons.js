import { percentOf } from './helpers.js';

export function percentOff(goods, value) {
  return percentOf(goods, value);
}

export function amountOff(goods, value) {
  return Math.min(goods, value);
}
