import { readFileSync } from 'node:fs';

export function readConfig(name) {
  return JSON.parse(readFileSync(new URL(`../config/${name}.json`, import.meta.url), 'utf8'));
}
