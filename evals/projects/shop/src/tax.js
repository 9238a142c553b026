import { readConfig } from './config.js';

const [base, overrides, categories] = ['tax', 'tax-overrides', 'categories'].map(readConfig);

export function taxRate(country, kind) {
  const rates = { ...base[country], ...overrides[country] };
  return rates[categories[kind]] ?? rates.standard;
}
