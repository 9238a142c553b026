/** An attachment that lets Tab reach a box while it scrolls. WebKit does not do so by itself. */
export function scrollsByKey(box: HTMLElement): () => void {
  const sizes = new ResizeObserver(() => {
    if (box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    else box.removeAttribute('tabindex');
  });
  sizes.observe(box);
  return () => sizes.disconnect();
}
