// Runs in the page under test.

// What no screen shows: errors in scripts, and whatever the content policy had to block.
const faults = (window.faults = []);
addEventListener('error', (event) => event.error && faults.push(event.message));
addEventListener('unhandledrejection', (event) => faults.push(JSON.stringify(event.reason) + event.reason));
addEventListener('securitypolicyviolation', (event) => faults.push(`blocked ${event.blockedURI}`));

// The page can move between aiming and clicking. Such a click must do nothing, so that it can be repeated.
let aimed = null;
for (const type of ['mousedown', 'mouseup', 'click']) {
  const guard = (event) => {
    if (!aimed || aimed.hits.has('click')) return;
    if (aimed.element.contains(event.target)) return aimed.hits.add(type);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener(type, guard, true);
}

async function frames(count) {
  while (count--) await new Promise(requestAnimationFrame);
}

window.probe = {
  /** Gives the element once nothing is loading and it has stood still for some frames. */
  async aim(path) {
    const element = document.evaluate(path, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue;
    if (!element || element.matches(':disabled') || document.querySelector('[aria-busy=true]')) return null;
    element.scrollIntoView({ block: 'nearest' });
    const place = () => JSON.stringify(element.getBoundingClientRect());
    const before = place();
    await frames(3);
    if (!element.isConnected || place() !== before) return null;
    // WebDriver chooses an option without the pointer.
    aimed = element.matches('option') ? null : { element, hits: new Set() };
    return element;
  },

  missed() {
    const hits = aimed?.hits;
    aimed = null;
    return Boolean(hits) && !hits.has('click') && !(hits.has('mousedown') && hits.has('mouseup'));
  },

  paste(file) {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(file);
    document.activeElement.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  },

  async barriers() {
    // A box that scrolls gets its tab stop only once it has been laid out.
    await frames(2);
    const { violations } = await window.axe.run({ resultTypes: ['violations'] });
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => [id, html.slice(0, 200), failureSummary]));
  },

  /** Without compositing, a screenshot waits for the next paint, and a still page has none. */
  paintSoon() {
    const dot = document.createElement('div');
    dot.style.cssText = 'position: fixed; top: 0; width: 1px; height: 1px; background: #00000001';
    const blinking = setInterval(() => (dot.isConnected ? dot.remove() : document.body.append(dot)), 100);
    setTimeout(() => (clearInterval(blinking), dot.remove()), 5000);
  },
};
