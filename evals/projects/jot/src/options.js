import { parseArgs } from 'node:util';

// Not strict, so that scripts which still pass --reverse or --color keep working.
export function parseOptions(args) {
  const options = {
    page: { type: 'string', default: '1' },
    search: { type: 'string' },
    archived: { type: 'boolean' },
    'per-page': { type: 'string' },
    file: { type: 'string' },
  };
  return parseArgs({ args, options, allowPositionals: true, strict: false });
}
