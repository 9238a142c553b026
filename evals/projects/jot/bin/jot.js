#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { toCsv } from '../src/csv.js';
import { parseLines } from '../src/importer.js';
import { list } from '../src/list.js';
import { parseOptions } from '../src/options.js';
import { loadSettings } from '../src/settings.js';
import { readNotes, writeNotes } from '../src/store.js';

const { values, positionals } = parseOptions(process.argv.slice(2));
const settings = loadSettings(values, process.env);
const notes = readNotes(settings.file);

if (positionals[0] === 'export') {
  process.stdout.write(toCsv(notes));
} else if (positionals[0] === 'import') {
  writeNotes(settings.file, [...notes, ...parseLines(readFileSync(positionals[1], 'utf8'))]);
} else {
  console.log(list(notes, values, settings.perPage));
}
