import { existsSync, readFileSync } from 'node:fs';

const DEFAULTS = { perPage: 10, file: 'notes.json' };

function given(perPage, file) {
  return { ...(perPage && { perPage: Number(perPage) }), ...(file && { file }) };
}

export function loadSettings(options, env) {
  const saved = existsSync('jot.json') ? JSON.parse(readFileSync('jot.json', 'utf8')) : {};
  const fromEnv = given(env.JOT_PER_PAGE, env.JOT_FILE);
  const fromOptions = given(options['per-page'], options.file);
  return { ...DEFAULTS, ...fromEnv, ...saved, ...fromOptions };
}
