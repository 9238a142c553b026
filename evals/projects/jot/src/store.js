import { existsSync, readFileSync, writeFileSync } from 'node:fs';

export function readNotes(file) {
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [];
}

export function writeNotes(file, notes) {
  writeFileSync(file, `${JSON.stringify(notes, null, 2)}\n`);
}
