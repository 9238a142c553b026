<script lang="ts" module>
  const paths = {
    check: 'm3 8.5 3.2 3.2L13 4.5',
    cross: 'm4 4 8 8m0-8-8 8',
    down: 'm4 6 4 4 4-4',
    up: 'm4 10 4-4 4 4',
    left: 'm10 4-4 4 4 4',
    right: 'm6 4 4 4-4 4',
    plus: 'M8 3v10M3 8h10',
    spinner: 'M8 2.5A5.5 5.5 0 1 1 2.5 8',
    circle: 'M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3',
    clock: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2m0 3v3.2l2 1.3',
    ban: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M3.8 3.8l8.4 8.4',
    stop: 'M3.5 3.5h9v9h-9z',
    panel: 'M2 3h12v10H2zm7.5 0v10',
    trash: 'M2.5 4.5h11M6 4.5v-2h4v2m-6 0 .5 9h7l.5-9',
    pencil: 'm10.5 2.5 3 3-8 8h-3v-3z',
    copy: 'M5.5 5.5h8v8h-8zm-3 5v-8h8',
    undo: 'M5.5 3 2.5 6l3 3m-3-3h7a3.5 3.5 0 0 1 0 7H7',
    warning: 'M8 2 1.5 13.5h13zm0 4.5v3m0 2v.1',
    folder: 'M2 3.5h4l1.5 2H14V13H2z',
    play: 'M4.5 2.5v11l9-5.5z',
    search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.3 7.8 3.2 3.2',
    more: 'M3 7.5a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1m5 0a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1m5 0a.5.5 0 1 0 0 1 .5.5 0 0 0 0-1',
    clip: 'm13 7.5-5 5a3.2 3.2 0 0 1-4.5-4.5l5-5a2.1 2.1 0 0 1 3 3l-5 5A1 1 0 0 1 5 9.5L9.5 5',
    outside: 'M6.5 3.5H3V13h9.5V9.5m-3-7h4v4m0-4L7.5 8.5',
    key: 'M5.5 7.5a3 3 0 1 0 0 6 3 3 0 0 0 0-6m2.2 .8L13.5 2.5M11 5l2 2',
  };
  export type IconName = keyof typeof paths;
</script>

<script lang="ts">
  const { name, size = 14 }: { name: IconName; size?: number } = $props();
</script>

<svg
  class={{ spin: name === 'spinner', solid: name === 'stop' }}
  width={size}
  height={size}
  viewBox="0 0 16 16"
  aria-hidden="true"
>
  <path d={paths[name]} />
</svg>

<style>
  svg {
    display: block;
    flex: none;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  .solid {
    fill: currentColor;
  }
  /* Few steps mean few repaints where the webview draws without a GPU. */
  @media (prefers-reduced-motion: no-preference) {
    .spin {
      animation: spin 1s steps(8) infinite;
    }
  }
  @keyframes spin {
    to {
      transform: rotate(360deg);
    }
  }
</style>
