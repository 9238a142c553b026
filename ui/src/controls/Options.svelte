<!-- @component A list to choose from while the focus stays in a field, which passes its keys on. -->
<script lang="ts" module>
  export interface Option {
    name: string;
    /** Follows the name closely, as a command's arguments do. */
    suffix?: string | null;
    hint?: string;
    /** Has a line of its own. */
    under?: string;
    /** Stands at the far end. */
    aside?: string;
    disabled?: boolean;
    choose: () => unknown;
  }
</script>

<script lang="ts">
  const {
    id,
    label,
    options,
    code = false,
  }: { id: string; label: string; options: Option[]; code?: boolean } = $props();

  const usable = $derived(options.filter(({ disabled }) => !disabled));
  let current = $derived(usable[0]);

  export const selected = () => current;
  export const selectedId = () => current && `${id}-${options.indexOf(current)}`;

  /** Says whether the key was an arrow that moved the selection. */
  export function move(event: KeyboardEvent): boolean {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !current || event.isComposing) return false;
    current = usable.at((usable.indexOf(current) + step) % usable.length);
    return true;
  }
</script>

<div {id} role="listbox" aria-label={label} hidden={!options.length}>
  {#each options as option, index (index)}
    <button
      id="{id}-{index}"
      class={['row', { wrap: option.under }]}
      role="option"
      tabindex="-1"
      aria-selected={option === current}
      disabled={option.disabled}
      onclick={option.choose}
      {@attach (button) => {
        if (option === current) button.scrollIntoView({ block: 'nearest' });
      }}
    >
      <span class={['clip', option.hint ? 'name' : 'grow', { mono: code }]}>
        {option.name}
        <span class="muted">{option.suffix}</span>
      </span>
      {#if option.hint}<small class="clip grow">{option.hint}</small>{/if}
      {#if option.aside}<small class="aside">{option.aside}</small>{/if}
      {#if option.under}<small class="under clip">{option.under}</small>{/if}
    </button>
  {/each}
</div>

<style>
  div {
    max-height: 46vh;
    overflow-y: auto;
  }
  button {
    gap: 0 12px;
    width: 100%;
    padding: 5px 9px;
    border-radius: 6px;
  }
  button:enabled:hover {
    background: var(--hover);
  }
  button[aria-selected='true'] {
    background: var(--accent-wash);
  }
  .under {
    width: 100%;
  }
  .name {
    max-width: 60%;
  }
  .aside {
    flex: none;
  }
</style>
