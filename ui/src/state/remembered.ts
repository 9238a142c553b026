// What outlives a restart. The webview keeps it in Belay's data folder.

export function recall(key: string): string | null {
  return 'document' in globalThis ? localStorage.getItem(key) : null;
}

/** An empty value is forgotten, and so is one that does not fit, as the older one would be wrong. */
export function remember(key: string, value: string): void {
  try {
    if (value) return localStorage.setItem(key, value);
  } catch (error) {
    console.warn(error);
  }
  localStorage.removeItem(key);
}
