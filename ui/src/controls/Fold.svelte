<!-- @component A row that unfolds. What it holds is drawn only while it is open. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';

  interface Props {
    label: string;
    heading: Snippet;
    /** Controls beside the heading. */
    beside?: Snippet;
    /** Shown under the heading, open or not. */
    under?: Snippet;
    children: Snippet;
  }
  const { label, heading, beside, under, children }: Props = $props();

  let open = $state(false);
</script>

<div role="group" aria-label={label}>
  <div class="row">
    <button class="row grow" aria-expanded={open} onclick={() => (open = !open)}>
      <span class="muted"><Icon name={open ? 'down' : 'right'} size={12} /></span>{@render heading()}
    </button>
    {@render beside?.()}
  </div>
  {@render under?.()}
  {#if open}<div class="inside stack">{@render children()}</div>{/if}
</div>

<style>
  button {
    min-height: 24px;
    border-radius: 4px;
  }
  .inside {
    gap: 6px;
    margin: 4px 0 4px 20px;
  }
</style>
