<script lang="ts" module>
  export interface MenuItem {
    name: string;
    hint?: string;
    checked?: boolean;
    choose: () => void;
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';
  import { onEscape } from './keys';

  interface Props {
    label: string;
    items: MenuItem[];
    class: string;
    upward?: boolean;
    /** With none, the menu is a short one behind an icon at the end of a row. */
    children?: Snippet;
  }
  const { label, items, class: look, upward = false, children }: Props = $props();

  let open = $state(false);
  let root: HTMLElement;
  let trigger: HTMLElement;

  function close() {
    open = false;
    trigger.focus();
  }

  function closeIfOutside({ target }: Event) {
    if (open && target instanceof Node && !root.contains(target)) open = false;
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    onEscape(close)(event);
    const buttons = [...event.currentTarget.querySelectorAll('button')];
    const at = buttons.findIndex((button) => button === document.activeElement);
    const to = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    buttons.at(to)?.focus();
  }

  function focusChosen(menu: HTMLElement) {
    (menu.querySelector<HTMLElement>('[aria-checked=true]') ?? menu.querySelector('button'))?.focus();
  }
</script>

<svelte:document onpointerdown={closeIfOutside} onfocusin={closeIfOutside} />

<div class="anchor" bind:this={root}>
  <button
    type="button"
    class={look}
    aria-label={label}
    aria-haspopup="menu"
    aria-expanded={open}
    bind:this={trigger}
    onclick={() => (open = !open)}
  >
    {#if children}{@render children()}<Icon name="down" size={12} />{:else}<Icon name="more" />{/if}
  </button>
  {#if open}
    <div
      class={['menu box', { upward, short: !children }]}
      role="menu"
      aria-label={label}
      tabindex="-1"
      {onkeydown}
      {@attach focusChosen}
    >
      {#each items as item, index (index)}
        <button
          type="button"
          class="row"
          role={item.checked === undefined ? 'menuitem' : 'menuitemradio'}
          aria-checked={item.checked}
          tabindex="-1"
          onclick={() => {
            close();
            item.choose();
          }}
        >
          <span class="grow">
            {item.name}{#if item.hint}<small>{item.hint}</small>{/if}
          </span>
          {#if item.checked}<Icon name="check" />{/if}
        </button>
      {/each}
    </div>
  {/if}
</div>

<style>
  .anchor {
    position: relative;
    display: flex;
    min-width: 0;
  }
  .menu {
    position: absolute;
    z-index: 5;
    top: calc(100% + 6px);
    left: 0;
    width: min(420px, 56vw);
    max-height: 70vh;
    padding: 4px;
    overflow-y: auto;
    box-shadow: var(--shadow);
  }
  .short {
    right: 0;
    left: auto;
    width: 210px;
    font-size: 13.5px;
  }
  .upward {
    top: auto;
    bottom: calc(100% + 6px);
  }
  .menu button {
    width: 100%;
    padding: 6px 10px;
    border-radius: 6px;
    font-weight: 500;
    outline-offset: -2px;
  }
  .menu button:hover {
    background: var(--hover);
  }
  small {
    display: block;
    font-weight: 400;
    overflow-wrap: anywhere;
  }
</style>
