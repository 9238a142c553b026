const LINE = /^([^|]+)(?: \| (.*))?$/;

export function parseLines(text) {
  const matches = text.split('\n').flatMap((line) => (LINE.test(line) ? [line.match(LINE)] : []));
  return matches.map(([, title, tags]) => ({ title, tags: tags ? tags.split(', ') : [] }));
}
