import type { LogLine } from '../backend';

const LAST_LINES = 2;

/** Of a log with lines that stand out, those and its end. The side panel has the rest. */
export function gistOf(lines: LogLine[]): LogLine[] {
  if (!lines.some((line) => line.type === 'line' && line.notable)) return lines;
  const gist: LogLine[] = [];
  for (const [at, line] of lines.entries()) {
    const last = gist.at(-1);
    const count = line.type === 'gap' ? line.count : 1;
    if (line.type === 'line' && (line.notable || at >= lines.length - LAST_LINES)) gist.push(line);
    else if (last?.type === 'gap') gist[gist.length - 1] = { type: 'gap', count: last.count + count, similar: false };
    else gist.push({ type: 'gap', count, similar: line.type === 'gap' && line.similar });
  }
  return gist;
}
