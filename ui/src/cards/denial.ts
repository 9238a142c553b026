import type { Outcome } from '../backend';

/** The person's own reason, which may be empty, out of the words that told the model. Null if they did not deny. */
export function denialOf({ status, detail }: Outcome): string | null {
  if (status !== 'refused' || detail.type !== 'text') return null;
  const denial = /^The user denied this call(?:, and said: (.*)|\.)/s.exec(detail.text);
  return denial && (denial[1] ?? '');
}
