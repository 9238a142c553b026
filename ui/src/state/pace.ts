// Drawing a stream at every frame would leave the webview no time for keys.

import type { NumberedEvent } from '../backend';

const STREAM_MILLIS = 60;

function isFlow(event: NumberedEvent): boolean {
  if (event.type !== 'entry') return event.type === 'append' || event.type === 'terminal_data';
  const { body } = event.entry;
  return body.type === 'call' && (body.card.state.type === 'running' || body.card.state.type === 'streaming');
}

/** Passes events on in order. Flowing text and output gather for a moment; anything else goes at once. */
export function paced(apply: (event: NumberedEvent) => void): (events: NumberedEvent[]) => void {
  const waiting: NumberedEvent[] = [];
  let pause: ReturnType<typeof setTimeout> | undefined;

  function flush() {
    clearTimeout(pause);
    pause = waiting.length ? setTimeout(flush, STREAM_MILLIS) : undefined;
    waiting.splice(0).forEach((event) => apply(event));
  }

  return (events) => {
    for (const event of events) waiting.push(event);
    if (pause === undefined || !events.every(isFlow)) flush();
  };
}
