/** The key belongs to an input method. WebKit ends the composition first, and leaves only code 229 as a sign. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

export const isSend = (event: KeyboardEvent) => event.key === 'Enter' && !event.shiftKey && !isComposing(event);

export const isEscape = (event: KeyboardEvent) =>
  event.key === 'Escape' && !isComposing(event) && !event.defaultPrevented;

/** A key handler that uses Escape up, so that it does not also stop the turn. */
export function onEscape(action: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (!isEscape(event)) return;
    event.preventDefault();
    action();
  };
}

/** An attachment for a field that appears because the person asked for it. */
export const takeFocus = (element: HTMLElement) => element.focus();
